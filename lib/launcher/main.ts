// What `npm start` runs once everything is built.
import { Command } from 'commander';
import { messageOf } from '@/lib/core/errors';
import { addServeOptions, type ServeOptions } from './options';
import { serve } from './serve';

const options = addServeOptions(new Command('envhub start')).parse().opts<ServeOptions>();

await serve(options).catch((error: unknown) => {
  process.stderr.write(`error: ${messageOf(error)}\n`);
  process.exitCode = 1;
});
