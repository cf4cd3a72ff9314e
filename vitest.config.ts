import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';
import { temporaryFolder } from './scripts/temporary-folder.mjs';

process.env.TMPDIR = temporaryFolder();

/** Starts of paths, slowest first. A slow file that starts last leaves the other cores idle. */
const SLOW = [
  ...['verifiers', 'chaos', 'schemathesis', 'openenv', 'gsm8k', 'prime', 'package', 'humaneval', 'live-starters'].map(
    (name) => `tests/interop/${name}`,
  ),
  ...[
    'scorers/starters',
    'launcher/hub',
    'machines',
    'runs/outcomes',
    'browser',
    'audit/corpus',
    'images',
    'generators',
  ].map((name) => `tests/integration/${name}`),
];

function rankOf({ moduleId }: TestSpecification): number {
  const rank = SLOW.findIndex((start) => moduleId.includes(start));
  return rank < 0 ? SLOW.length : rank;
}

/** In a fresh checkout Vitest knows only the files' sizes. */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    return (await super.sort(files)).sort((a, b) => rankOf(a) - rankOf(b));
  }
}

// Generous, because they only bound a hang: no test is timed.
const patience = { testTimeout: 240_000, hookTimeout: 240_000 };

// Optimising Prisma's WebAssembly would take longer than it saves.
const sharing = { isolate: false, setupFiles: 'tests/support/fresh-modules.ts', execArgv: ['--liftoff-only'] };

export default defineConfig({
  resolve: { alias: { '@': import.meta.dirname } },
  test: {
    ...sharing,
    reporters: ['default', './tests/support/slowest.ts'],
    sequence: { sequencer: SlowFirst },
    projects: [
      { extends: true, test: { name: 'unit', include: ['tests/unit/**/*.test.ts'], ...patience } },
      {
        extends: true,
        test: {
          name: 'integration',
          include: ['tests/integration/**/*.test.ts'],
          globalSetup: 'tests/support/global-setup.ts',
          expect: { poll: { timeout: 60_000, interval: 150 } },
          ...patience,
        },
      },
      {
        extends: true,
        test: {
          name: 'interop',
          include: ['tests/interop/**/*.test.ts'],
          globalSetup: 'tests/support/global-setup.ts',
          expect: { poll: { timeout: 180_000, interval: 400 } },
          testTimeout: 600_000,
          hookTimeout: 600_000,
        },
      },
      {
        extends: true,
        test: {
          name: 'git-install',
          include: ['tests/install/**/*.test.ts'],
          testTimeout: 1_200_000,
          hookTimeout: 1_200_000,
        },
      },
    ],
  },
});
