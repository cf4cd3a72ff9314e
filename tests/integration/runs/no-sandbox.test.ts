import { expect, it } from 'vitest';
import { useDatabase } from '@/tests/support/database';
import { sums } from '@/tests/support/environments';
import { LOOPBACK_MODELS, solveSum, useLauncher, useWorker } from '@/tests/support/worker';

useDatabase({ ...LOOPBACK_MODELS, ENVHUB_BWRAP: '/nowhere/bwrap' });
useWorker();
const { launch } = useLauncher();

it.each([
  [
    'a script',
    sums(
      { scoring: { rubric: [{ name: 's', type: 'script', file: 'grade.py' }] } },
      { 'grade.py': 'def score(input):\n    return 1\n' },
    ),
  ],
  ['a shell', sums({ harness: { tools: [{ type: 'shell' }] } })],
])('refuses an environment with %s, and says why', async (_, files) => {
  await expect(launch(solveSum, {}, files)).rejects.toMatchObject({
    code: 'sandbox_unavailable',
    message: expect.stringMatching(/bubblewrap/i),
  });
});

it('still runs environments that need no sandbox', async () => {
  expect((await (await launch(solveSum)).settled()).passRate).toBe(1);
});
