// A process that dies before it was ever ready fails the start. One that dies later is started again.
import { setTimeout as sleep } from 'node:timers/promises';
import { startChild, type Child, type ChildSpec } from './child';

export type Say = (text: string) => void;

export interface Supervised {
  /** Polls until `ready`, and from then on restarts the process whenever it dies. */
  whenReady(ready: () => Promise<boolean>, signal?: AbortSignal): Promise<void>;
  stop(): Promise<void>;
}

const READY_SECONDS = 180;
const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 10_000;
/** A process that lived this long was not failing in a loop. */
const STEADY_MS = 30_000;

export function supervise(spec: ChildSpec, say: Say, beforeRestart?: () => void): Supervised {
  let child: Child = startChild(spec);
  const stopping = new AbortController();

  async function keepAlive(): Promise<void> {
    let pause = FIRST_PAUSE_MS;
    for (;;) {
      const since = Date.now();
      const how = await child.ended;
      if (stopping.signal.aborted) return;
      if (Date.now() - since > STEADY_MS) pause = FIRST_PAUSE_MS;
      say(`${spec.title} stopped (${how}). Starting it again.`);
      await sleep(pause, undefined, { signal: stopping.signal }).catch(() => undefined);
      if (stopping.signal.aborted) return;
      pause = Math.min(pause * 2, LONGEST_PAUSE_MS);
      try {
        beforeRestart?.();
        child = startChild(spec);
      } catch (error) {
        say(`${spec.title} could not be started: ${String(error)}`);
      }
    }
  }

  return {
    async whenReady(ready, signal) {
      const deadline = Date.now() + READY_SECONDS * 1000;
      while (!(await ready()) || !child.running()) {
        signal?.throwIfAborted();
        const how = child.running() ? undefined : await child.ended;
        if (how || Date.now() > deadline) {
          const what = how ? `stopped while starting (${how})` : `was not ready after ${READY_SECONDS} seconds`;
          throw new Error(`${spec.title} ${what}.\n${child.tail()}`.trim());
        }
        await sleep(50);
      }
      void keepAlive();
    },
    stop() {
      stopping.abort();
      return child.stop();
    },
  };
}
