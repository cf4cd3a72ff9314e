// What --wait has in common, whatever it waits for.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { HubError } from '@/lib/core/errors';
import { isUnderWay } from '@/lib/core/under-way';
import { print } from './output';

const POLL_MS = 500;
const OUTAGE_MS = 120_000;

/** Work goes on without the web process, so a restart of the hub is waited out. */
export async function despiteOutage<State>(read: () => Promise<State>): Promise<State> {
  const deadline = Date.now() + OUTAGE_MS;
  for (;;) {
    try {
      return await read();
    } catch (error) {
      const passing = !(error instanceof HubError) || error.code === 'unavailable' || error.code === 'internal';
      if (!passing || Date.now() > deadline) throw error;
      await sleep(2 * POLL_MS);
    }
  }
}

/** For a scan or a growth. With `wait`, the report follows it to its end, and exits with 1 unless it is completed. */
export function workReporter<Work extends { id: string; status: string }>(
  read: (id: string) => Promise<Work>,
  describe: (work: Work) => string,
): (command: Command, started: Work, wait?: boolean) => Promise<void> {
  return async (command, started, wait = false) => {
    let work = started;
    while (wait && isUnderWay(work)) {
      await sleep(POLL_MS);
      work = await despiteOutage(() => read(started.id));
    }
    print(command, work, describe);
    if (wait && work.status !== 'completed') process.exitCode = 1;
  };
}
