// A step of a training job on a large split, beside one on a small split.
import { call } from '@/lib/cli/client';
import { table } from '@/lib/cli/output';
import { createTrainingJob, drawTrainingTasks, reportTrainingRewards } from '@/lib/core/api/training-jobs';
import { formatCount, formatSeconds } from '@/lib/core/format';
import { withWorkload } from './hub';
import { median } from './quantiles';

const STEPS = 100;
const GROUPS = 32;

/** In seconds: starting the job, and the median step. */
function measure(tasks: number): Promise<{ tasks: number; start: number; step: number }> {
  return withWorkload({ tasks }, async ({ credentials }) => {
    const body = { name: 'bench', sources: [{ environment: 'admin/bench', split: 'test' }] };
    let since = performance.now();
    const lap = (): number => (-since + (since = performance.now())) / 1000;
    const params = { id: (await call(createTrainingJob, { body }, credentials)).id };
    const start = lap();
    const steps: number[] = [];
    while (steps.length < STEPS) {
      const drawn = await call(drawTrainingTasks, { params, body: { count: GROUPS } }, credentials);
      const groups = drawn.groups.map(({ id }, n) => ({ id, rewards: [0, 1, 2, 3].map((k) => Number(k < n % 5)) }));
      const { recorded } = await call(reportTrainingRewards, { params, body: { groups } }, credentials);
      if (recorded !== GROUPS) throw new Error('A group was not recorded.');
      steps.push(lap());
    }
    return { tasks, start, step: median(steps) };
  });
}

export async function benchCurriculum(): Promise<string> {
  const small = await measure(1000);
  const rows = [small, await measure(100_000)].map(({ tasks, start, step }) => [
    formatCount(tasks),
    formatSeconds(start),
    formatSeconds(step),
    `${(step / small.step).toFixed(2)}×`,
  ]);
  const figures = table(['TASKS', 'STARTING THE JOB', 'MEDIAN STEP', 'OF THE SMALL SPLIT'], rows);
  return `Drawing and reporting ${GROUPS} groups, ${STEPS} times\n${figures}`;
}
