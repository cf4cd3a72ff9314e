// What `npm start` runs once everything is built.
import { Command, Option } from 'commander';
import { messageOf } from '@/lib/core/errors';
import { ROLES } from './hub';
import { serve, type ServeOptions } from './serve';

const command = new Command('npm start --')
  .description('Run a hub. The settings are environment variables, listed in docs/hosting.md.')
  .option('--dev', 'run the web app and the worker from source', false)
  .addOption(new Option('--only <part>', 'run one part of a hub whose other parts run elsewhere').choices(ROLES))
  .parse();

await serve(command.opts<ServeOptions>()).catch((error: unknown) => {
  process.stderr.write(`error: ${messageOf(error)}\n`);
  process.exitCode = 1;
});
