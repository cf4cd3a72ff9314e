// How close a run comes to the rate that its concurrency and a slow model allow.
import { table } from '@/lib/cli/output';
import { withWorkload } from './hub';
import { peakMegabytes } from './memory';
import { takeTally } from './model-process';
import type { Bench } from './part';
import { describeLoad, singleTurnLoad, timeRun } from './runs';

const MODEL_MS = 2000;
const IN_FLIGHT = 512;
const IDEAL = (IN_FLIGHT * 1000) / MODEL_MS;

export async function benchLatency(bench: Bench): Promise<string> {
  const { baseUrl, options } = bench;
  const load = { ...singleTurnLoad(options), concurrency: IN_FLIGHT };
  const rows = [];
  for (const queue of options.queue) {
    const row = await withWorkload({ ...load, queue }, async (hub) => {
      await takeTally(baseUrl);
      const { rate } = await timeRun(hub, baseUrl, load, `after-${MODEL_MS}ms`);
      const { calls, mostInFlight } = await takeTally(baseUrl);
      if (calls !== load.tasks * load.trials || mostInFlight > IN_FLIGHT) {
        throw new Error(`The model had ${calls} calls, and up to ${mostInFlight} at once.`);
      }
      bench.record({ queue, rate, ideal: IDEAL, mostInFlight });
      const share = `${((100 * rate) / IDEAL).toFixed(1)}%`;
      return [
        `Envhub, queue on ${queue}`,
        rate.toFixed(1),
        share,
        String(mostInFlight),
        peakMegabytes(hub.workerPid()),
      ];
    });
    rows.push(row);
  }
  return [
    `A model that takes ${MODEL_MS / 1000} s: ${describeLoad(load)}`,
    table(['', 'ROLLOUTS A SECOND', 'OF THE IDEAL', 'MOST CALLS AT ONCE', "WORKER'S PEAK MEMORY"], rows),
    `Target: 90% of the ideal ${IDEAL} a second.`,
  ].join('\n');
}
