// A hub is still useful without a sandbox, so a program that is missing here is a warning.
import { delimiter, dirname } from 'node:path';
import { messageOf } from '@/lib/core/errors';
import type { Variables } from './folders';
import { ensureProgram, type InstallOptions } from './install';
import { BUBBLEWRAP, findProgram, onPath, PYTHON, type Program } from './programs';

/** The settings by which a worker finds the programs that are here now. */
export function sandboxSettings(variables: Variables): Variables {
  const bwrap = findProgram(BUBBLEWRAP, variables);
  const python = onPath('python3', variables) ? undefined : findProgram(PYTHON, variables);
  return {
    ...(bwrap && { ENVHUB_BWRAP: bwrap }),
    ...(python && { PATH: [variables.PATH, dirname(python)].filter(Boolean).join(delimiter) }),
  };
}

/** Installs what sandboxes need, and gives the settings by which a worker finds it. */
export async function sandboxPrograms(options: InstallOptions): Promise<Variables> {
  const optional = (program: Program, loss: string): Promise<string | void> =>
    ensureProgram(program, options).catch((error: unknown) => {
      options.signal?.throwIfAborted();
      options.say(`warning: ${loss}. ${messageOf(error)}`);
    });

  if (process.platform !== 'linux') {
    options.say('warning: Sandboxes need Linux, so environments with scripts or a shell will be refused.');
  } else if (await optional(BUBBLEWRAP, 'Environments with scripts or a shell will be refused')) {
    await optional(PYTHON, 'Environments with Python scripts will be refused');
  }
  return sandboxSettings(options.variables);
}
