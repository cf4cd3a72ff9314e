/** Resolves with the function that gives the slot back. Rejects with the signal's reason, and then holds none. */
export type TakeSlot = (signal: AbortSignal) => Promise<() => void>;

/** First come, first served. */
export function createSlots(count: number): TakeSlot {
  let free = count;
  const waiting = new Set<() => void>();

  function release(): void {
    const [next] = waiting;
    if (next) next();
    else free++;
  }

  return async (signal) => {
    signal.throwIfAborted();
    if (free > 0) {
      free--;
      return release;
    }
    return new Promise((resolve, reject) => {
      const grant = (): void => {
        waiting.delete(grant);
        signal.removeEventListener('abort', leave);
        resolve(release);
      };
      const leave = (): void => {
        waiting.delete(grant);
        reject(signal.reason);
      };
      waiting.add(grant);
      signal.addEventListener('abort', leave, { once: true });
    });
  };
}
