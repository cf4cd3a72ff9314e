// From publishing to the verdict, for 200 single-turn tasks with a built-in scorer, on a real hub.
import { plural } from '@/lib/core/format';
import { publishWorkload, withHub } from './hub';

const TASKS = 200;
const TARGET_SECONDS = 15;

export async function benchAudit(): Promise<string> {
  const { audit, seconds } = await withHub({}, (hub) => publishWorkload(hub, TASKS));
  if (audit.verdict !== 'sound' || audit.sampled !== TASKS) {
    throw new Error(`The audit did not find every task sound: ${JSON.stringify(audit)}`);
  }
  return [
    `An audit of ${TASKS} single-turn tasks, from publishing to the verdict`,
    `${seconds.toFixed(1)} s for ${plural(audit.episodes, 'episode')}. Target: ${TARGET_SECONDS} s.`,
  ].join('\n');
}
