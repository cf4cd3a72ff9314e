// The clock of every time limit. It stands still while the process does (stopped, swapped out or blocked), since an answer
// that came in time would lie unread meanwhile, and the pause would be scored as somebody's timeout.
const TICK_MS = 250;
/** A longer gap between two readings is a pause. It counts as one tick, or limits would never fall due under heavy load. */
const PAUSE_MS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

let readAt: number | undefined;
let pausedMs = 0;

/** As `performance.now()`, less the pauses. */
export function awakeMs(): number {
  const now = performance.now();
  if (readAt === undefined) setInterval(awakeMs, TICK_MS).unref();
  else if (now - readAt > PAUSE_MS) pausedMs += now - readAt - TICK_MS;
  readAt = now;
  return now - pausedMs;
}

/** As `setTimeout`, on this clock. Gives the function that calls it off. With `ref: false` it lets the process end. */
export function afterAwake(ms: number, late: () => void, { ref = true } = {}): () => void {
  const due = awakeMs() + ms;
  let timer: NodeJS.Timeout;
  function wait(left: number): void {
    timer = setTimeout(check, Math.min(left, LONGEST_TIMER_MS));
    if (!ref) timer.unref();
  }
  function check(): void {
    const left = due - awakeMs();
    if (left > 0) wait(left);
    else late();
  }
  wait(ms);
  return () => clearTimeout(timer);
}
