// Group commit: while one batch is being written, the next one gathers. An idle hub writes at once, and a busy one
// pays for a round trip once per batch.
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

const MAX_BATCH = 500;
const RETRY_WAITS_MS = [50, 250, 1000, 2000, 4000];

interface Waiting<Item, Result> {
  item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/**
 * `flush` gets the items that share a key, and gives a way to look up each one's result. It must be safe to repeat: a
 * failed batch is tried again, to outlast a restart of the database, and then item by item, so that one bad item fails
 * alone.
 */
export function batched<Item, Result>(
  flush: (key: string, items: Item[]) => Promise<(item: Item) => Result>,
): (key: string, item: Item) => Promise<Result> {
  const queues = new Map<string, Waiting<Item, Result>[]>();

  async function settle(key: string, batch: Waiting<Item, Result>[], waits: number[]): Promise<void> {
    try {
      const resultOf = await flush(
        key,
        batch.map(({ item }) => item),
      );
      for (const waiting of batch) waiting.resolve(resultOf(waiting.item));
    } catch (error) {
      const [wait, ...later] = waits;
      if (wait !== undefined) return sleep(wait).then(() => settle(key, batch, later));
      if (batch.length === 1) return batch[0]?.reject(error);
      for (const waiting of batch) await settle(key, [waiting], []);
    }
  }

  async function drain(key: string, queue: Waiting<Item, Result>[]): Promise<void> {
    await nextTurn();
    while (queue.length > 0) await settle(key, queue.splice(0, MAX_BATCH), RETRY_WAITS_MS);
    queues.delete(key);
  }

  return (key, item) =>
    new Promise((resolve, reject) => {
      const waiting = { item, resolve, reject };
      if (queues.get(key)?.push(waiting)) return;
      const queue = [waiting];
      queues.set(key, queue);
      void drain(key, queue);
    });
}
