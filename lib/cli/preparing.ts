// A package that was just pushed has no tasks yet, so a command that needs them waits.
import { setTimeout as sleep } from 'node:timers/promises';
import { HubError } from '@/lib/core/errors';
import { printable } from './output';

const POLL_MS = 1000;

/** A refusal has changed nothing, so `work` is tried until it meets none, or another. */
export async function oncePrepared<Result>(work: () => Promise<Result>): Promise<Result> {
  for (let told = false; ; told = true) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof HubError && error.code === 'preparing')) throw error;
      if (!told) process.stderr.write(`${printable(error.message)}\nWaiting for it.\n`);
    }
    await sleep(POLL_MS);
  }
}
