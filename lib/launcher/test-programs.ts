// What `npm test` installs, beyond what a hub needs.
import type { Variables } from './folders';
import { ensureProgram, type InstallOptions } from './install';
import { findPostgres } from './postgres-program';
import { CHROMIUM, postgresProgram, REDIS } from './programs';
import { sandboxPrograms } from './sandbox-programs';

/** Gives the settings by which tests that run a worker's code in their own process find the sandbox. */
export async function ensureTestPrograms(options: InstallOptions, browser: boolean): Promise<Variables> {
  await ensureProgram(postgresProgram(), options, () => findPostgres(options.variables));
  await ensureProgram(REDIS, options);
  if (browser) await ensureProgram(CHROMIUM, options);
  return sandboxPrograms(options);
}
