import { availableParallelism } from 'node:os';
import { defineConfig } from '@playwright/test';
import { CHROMIUM, findProgram } from './lib/launcher/programs';

const chromium = findProgram(CHROMIUM);
if (!chromium) throw new Error('Chromium was not found. `npm test` installs it, or set ENVHUB_CHROMIUM to its path.');

export default defineConfig({
  testDir: 'tests/e2e',
  testMatch: '**/*.spec.ts',
  globalSetup: './tests/e2e/global-setup.ts',
  // A story often waits for a run or a page, and another can go on meanwhile. All share one web process.
  workers: Math.min(availableParallelism() + 1, 4),
  forbidOnly: Boolean(process.env.CI),
  // They only bound a hang: no test is timed.
  timeout: 270_000,
  expect: { timeout: 90_000 },
  reporter: 'list',
  reportSlowTests: { max: 8, threshold: 20_000 },
  use: {
    screenshot: 'only-on-failure',
    launchOptions: {
      executablePath: chromium,
      // Without these Chromium calls its maker's servers at every start.
      args: [
        '--disable-gpu',
        '--disable-quic',
        '--no-first-run',
        '--disable-background-networking',
        '--disable-component-update',
        '--disable-sync',
      ],
    },
  },
});
