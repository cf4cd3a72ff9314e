// A worker that starts sandboxes without pause, so that a kill finds some at each stage of starting.
import { testSandboxes } from './driver';

const [sleep = '', limits] = process.argv.slice(2);
const sandboxes = testSandboxes({ cgroups: limits !== 'rlimits' });
const spec = { pool: 'agent', caps: { memoryMb: 64, processes: 32, diskMb: 1 } } as const;

await sandboxes.status();
await Promise.all(
  Array.from({ length: 4 }, async () => {
    for (let round = 0; round < 8; round++) {
      const sandbox = await sandboxes.open(spec, new AbortController().signal);
      void sandbox.run({
        argv: ['bash', '-c', `setsid ${sleep} & ${sleep}`],
        input: '',
        seconds: 60,
        outputBytes: 100,
      });
      if (round === 1) process.kill(process.pid, 'SIGKILL');
    }
  }),
);
