// `npm test` runs every check but those in ON_REQUEST; `npm test -- NAME…` runs those named. A failure does not stop the rest.
import { availableParallelism } from 'node:os';
import { EVERYTHING, setUp } from './setup/index.mjs';
import { giveUp, run, say } from './setup/step.mjs';
import { temporaryFolder } from './temporary-folder.mjs';

const LAYERS = ['app', 'bench', 'components', 'lib', 'workers'];
/** Vitest would leave one core idle, which is half of a small machine. */
const ALL_CORES = '--maxWorkers=100%';
/** These tests also wait, on time limits, leases and downloads, and another file can run meanwhile. */
const BEYOND_CORES = `--maxWorkers=${availableParallelism() + 1}`;

/** @type {Record<string, string[]>} */
const CHECKS = {
  lint: ['oxlint', '--type-aware'],
  format: ['oxfmt', '--check'],
  // The native compiler. The package `typescript` stays at 6 for dependency-cruiser, which needs its API.
  types: ['../typescript-native/bin/tsc', '--noEmit'],
  imports: ['depcruise', ...LAYERS],
  unit: ['vitest', 'run', '--project=unit', ALL_CORES],
  integration: ['vitest', 'run', '--project=integration', BEYOND_CORES],
  e2e: ['playwright', 'test'],
  interop: ['vitest', 'run', '--project=interop', BEYOND_CORES],
  'git-install': ['vitest', 'run', '--project=git-install'],
};
const ON_REQUEST = ['interop', 'git-install'];
/** Not `types`, which also reads what the build writes. */
const STATIC = ['lint', 'format', 'imports'];
const NEED_A_HUB = ['integration', 'e2e', 'interop', 'git-install'];

/** @param {string[]} names */
async function prepare(names) {
  if (!names.some((name) => NEED_A_HUB.includes(name))) return {};
  await setUp(['test-programs']);
  /** @type {typeof import('../lib/launcher/test-programs')} */
  const { ensureTestPrograms } = await import(new URL('../dist/test-programs.mjs', import.meta.url).href);
  const installing = ensureTestPrograms({ variables: process.env, say }, names.includes('e2e'));
  const [settings] = await Promise.all([installing, setUp(EVERYTHING)]);
  return settings;
}

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !Object.hasOwn(CHECKS, name));
if (unknown) giveUp(`There is no check named ${unknown}. Choose from: ${Object.keys(CHECKS).join(', ')}.`);
const names = asked.length > 0 ? asked : Object.keys(CHECKS).filter((name) => !ON_REQUEST.includes(name));

/** @type {string[]} */
const summary = [];

/**
 * @param {string[]} some
 * @param {{ env?: Record<string, string | undefined>, quiet?: boolean }} options
 */
async function runChecks(some, options) {
  for (const name of some) {
    const [program, ...args] = CHECKS[name] ?? [];
    if (!options.quiet) say(`\n== ${name}`);
    const started = Date.now();
    let verdict = 'passed';
    await run(`node_modules/.bin/${program}`, args, options).catch((error) => {
      say(options.quiet ? `\n== ${name}\n${error.message}` : error.message);
      verdict = 'FAILED';
      process.exitCode = 1;
    });
    summary.push(`${verdict}  ${name} (${Math.round((Date.now() - started) / 1000)} s)`);
  }
}

await setUp(['prisma']).catch(giveUp);
// Each of these keeps one core busy, so they run while programs are installed and the hub is built.
const reading = runChecks(
  names.filter((name) => STATIC.includes(name)),
  { quiet: true },
);
const env = await prepare(names).catch((error) => reading.then(() => giveUp(error)));
await reading;
await runChecks(
  names.filter((name) => !STATIC.includes(name)),
  { env: { ...env, TMPDIR: temporaryFolder() } },
);
say(`\n${summary.join('\n')}`);
