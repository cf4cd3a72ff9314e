// A hub is still useful without a sandbox, so a program that is missing here is a warning.
import { messageOf } from '@/lib/core/errors';
import type { Variables } from './folders';
import { ensureProgram, type InstallOptions } from './install';
import { BUBBLEWRAP, PYTHON, type Program } from './programs';

/** Installs what sandboxes need, and gives the settings by which the worker finds it. */
export async function sandboxPrograms(options: InstallOptions): Promise<Variables> {
  const optional = (program: Program, loss: string): Promise<string | void> =>
    ensureProgram(program, options).catch((error: unknown) => {
      options.signal?.throwIfAborted();
      options.say(`warning: ${loss}. ${messageOf(error)}`);
    });

  if (process.platform !== 'linux') {
    options.say('warning: Sandboxes need Linux, so environments with scripts or a shell will be refused.');
    return {};
  }
  const bwrap = await optional(BUBBLEWRAP, 'Environments with scripts or a shell will be refused');
  if (!bwrap) return {};
  await optional(PYTHON, 'Environments with Python scripts will be refused');
  return { ENVHUB_BWRAP: bwrap };
}
