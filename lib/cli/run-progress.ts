// Follows a run until it stops, with a bar on a terminal and an occasional line elsewhere.
import { setTimeout as sleep } from 'node:timers/promises';
import { Presets, SingleBar } from 'cli-progress';
import { getRun, type RunSummary } from '@/lib/core/api/runs';
import { formatPercent } from '@/lib/core/format';
import { call } from './client';
import { printable } from './output';
import { despiteOutage } from './waiting';

const FIRST_POLL_MS = 150;
const SLOWEST_POLL_MS = 1000;

function note({ passRate, rollouts, waiting }: RunSummary): string {
  const parts = [
    `pass rate ${formatPercent(passRate)}`,
    rollouts.errored > 0 && `${rollouts.errored} errored`,
    waiting,
  ];
  return printable(parts.filter(Boolean).join(' · ')).replace(/\s+/g, ' ');
}

export async function followRun(started: RunSummary): Promise<RunSummary> {
  const format = '{bar} {value}/{total} · {duration_formatted} · {note}';
  const bar = new SingleBar({ format, barsize: 24, noTTYOutput: true, notTTYSchedule: 10_000 }, Presets.shades_classic);
  const done = ({ rollouts }: RunSummary): number => rollouts.scored + rollouts.errored;
  let run = started;
  bar.start(run.rollouts.total, done(run), { note: note(run) });
  try {
    // Calls that were in flight when a run paused still finish, and still count.
    for (
      let wait = FIRST_POLL_MS;
      run.status === 'running' || run.running > 0;
      wait = Math.min(wait * 1.3, SLOWEST_POLL_MS)
    ) {
      await sleep(wait);
      run = await despiteOutage(() => call(getRun, { params: { id: started.id } }));
      bar.setTotal(run.rollouts.total);
      bar.update(done(run), { note: note(run) });
    }
    return run;
  } finally {
    bar.stop();
  }
}
