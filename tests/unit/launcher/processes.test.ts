import { expect, test } from 'vitest';
import { parseConfig } from '@/lib/infra/config';
import { webProcess } from '@/lib/launcher/processes';

test('`next dev` is given only flags that it can hand on in NODE_OPTIONS', () => {
  const settings = parseConfig({
    ENVHUB_ROOT: '/hub',
    ENVHUB_DATA_DIR: '/data',
    DATABASE_URL: 'postgres://127.0.0.1/hub',
    ENVHUB_SECRET: 's'.repeat(32),
  });
  const { args } = webProcess(settings, {}, true);
  const flags = args.slice(0, args.indexOf('dev') - 1);
  expect(flags).toContainEqual(expect.stringMatching(/^--import=.*front\.mjs$/));
  expect(flags.filter((flag) => !process.allowedNodeEnvironmentFlags.has(flag))).toEqual([]);
});
