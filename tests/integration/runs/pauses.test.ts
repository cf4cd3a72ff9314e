// The process stands still for longer than every limit, while a live agent, a model and an audit's tool are all at work.
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { serveFolder } from '@/lib/cli/local/serve';
import type { SandboxDriver } from '@/lib/core/sandbox';
import { afterAwake } from '@/lib/engine/clock';
import { memoryJournal } from '@/lib/engine/journal';
import { meteredModel } from '@/lib/engine/metered-model';
import { audited, DEFAULTS } from '../../support/audit';
import { sums, writeEnvironment } from '../../support/environments';
import { resetLive } from '../../support/live';

const LIMIT_SECONDS = 2;

/** They call `onCall` once a tool has been asked. */
function watchedSandboxes(onCall: () => void): SandboxDriver {
  return {
    status: () => DEFAULTS.sandboxes.status(),
    async open(spec, signal) {
      const sandbox = await DEFAULTS.sandboxes.open(spec, signal);
      async function spawn(argv) {
        const program = await sandbox.spawn(argv);
        const write = (line) => program.write(line).then(() => void (String(line).includes('"op":"call"') && onCall()));
        return { ...program, write };
      }
      return { ...sandbox, spawn };
    },
  };
}

it('a pause of the process counts against no time limit', async () => {
  const folder = writeEnvironment(sums({ harness: { limits: { seconds: LIMIT_SECONDS } } }));
  const served = await serveFolder(folder, { terms: {}, host: '127.0.0.1', port: 0, episodes: 1 });
  onTestFinished(() => served.stop());
  const { signal } = DEFAULTS;
  const message = { role: 'assistant', content: '2', finish: 'stop' } as const;
  const model = meteredModel({
    client: { complete: (_, until) => sleep(50).then(() => sleep(1, { message, usage: null }, { signal: until })) },
    ...{ role: 'agent', price: null, budget: null, journal: memoryJournal(), backoffMs: 0, onWait() {}, signal },
  });

  let others: Promise<unknown[]> | undefined;
  async function pause() {
    const live = await resetLive(served.addresses, { taskId: 't1' });
    const called = model({ messages: [], tools: [], sampling: {} }, LIMIT_SECONDS * 1000);
    await setImmediate();
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, LIMIT_SECONDS * 1000 + 100);
    return Promise.all([live.step({ reply: '2' }), called]);
  }
  const { cells } = await audited(
    {
      rows: [{ prompt: 'Ring.', answer: 'rung', steps: [{ name: 'ring' }] }],
      rubric: [{ type: 'state', checks: [{ state: '/bell', equals: 'rung' }] }],
      scoring: { solution: { column: 'steps' } },
      manifest: { harness: { tools: [{ type: 'functions', file: 'bell.py' }], limits: { seconds: LIMIT_SECONDS } } },
      files: { 'bell.py': 'import time\ndef ring(state):\n    time.sleep(0.1)\n    state["bell"] = "rung"\n' },
    },
    { sandboxes: watchedSandboxes(() => void (others ??= pause())) },
  );

  const [stepped, called] = (await others)!;
  expect.soft(stepped).toMatchObject({ reward: 1, stopReason: 'finished' });
  expect.soft(called).toMatchObject({ kind: 'reply', ms: expect.toSatisfy((ms) => ms < LIMIT_SECONDS * 1000) });
  const reference = cells.find(({ check }) => check === 'reference')!;
  expect.soft(reference).toMatchObject({ outcome: 'held', note: 'The solution.' });
  expect.soft(reference.events.at(-1)).toEqual({ type: 'stop', reason: 'finished' });
});

it('a limit that is longer than a timer can be does not fall due at once', async () => {
  const due: number[] = [];
  for (const ms of [2 ** 40, 1]) onTestFinished(afterAwake(ms, () => due.push(ms)));
  await expect.poll(() => due).toEqual([1]);
});
