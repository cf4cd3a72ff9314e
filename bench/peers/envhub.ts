// Envhub's turn. Its start-up is all that comes before the run: a new hub and database, publishing and the audit.
import { withWorkload } from '../hub';
import { peakBytes } from '../memory';
import { takeTally } from '../model-process';
import { cpuMsOf, familyOf, memoryOf } from '../processes';
import { timeRun, type Load } from '../runs';
import type { Result } from './peer';

export function runEnvhub(baseUrl: string, load: Load): Promise<Result> {
  const launchedAt = Date.now();
  return withWorkload({ ...load, queue: 'postgres' }, async (hub) => {
    const launcher = hub.launcher.pid ?? hub.workerPid();
    await takeTally(baseUrl);
    const cpuBefore = cpuMsOf(launcher);
    const { startedAt, endedAt } = await timeRun(hub, baseUrl, load);
    const cpuMs = cpuMsOf(launcher) - cpuBefore;
    const { calls } = await takeTally(baseUrl);
    if (calls !== load.tasks * load.trials) throw new Error(`Envhub called the model ${calls} times.`);
    return {
      title: 'Envhub',
      concurrency: load.concurrency,
      rollouts: calls,
      capped: false,
      startUpSeconds: (startedAt - launchedAt) / 1000,
      seconds: (endedAt - startedAt) / 1000,
      cpuMs,
      peakBytes: peakBytes(hub.workerPid()),
      wholeBytes: familyOf(launcher).reduce((sum, pid) => sum + memoryOf(pid, 'smaps_rollup', 'Pss'), 0),
    };
  });
}
