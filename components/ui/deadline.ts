// Parsers of Markdown and of code take quadratic time on some texts, and they run in the process that serves everyone.
import { createHash } from 'node:crypto';
import { createContext, Script } from 'node:vm';
import { LRUCache } from 'lru-cache';

const DEADLINE_MS = 1500;

// The vm module is here only for its timeout, the one way to interrupt synchronous code.
const script = new Script('work()');
const context = createContext({});
/** Entries expire, since a busy machine can make an ordinary text miss the deadline. */
const givenUp = new LRUCache<string, true>({ max: 1000, ttl: 5 * 60_000 });

/** What `work` makes of `text`; null if it throws or overruns, or lately did so on this same text. */
export function withinDeadline<Value>(text: string, work: () => Value): Value | null {
  const key = createHash('sha256').update(text).digest('base64');
  if (givenUp.has(key)) return null;
  try {
    return script.runInContext(Object.assign(context, { work }), { timeout: DEADLINE_MS }) as Value;
  } catch {
    givenUp.set(key, true);
    return null;
  }
}

/** For a page of many texts: once they have used up one deadline between them, the rest are given up on at once. */
export function sharedDeadline(totalMs = DEADLINE_MS): typeof withinDeadline {
  let spent = 0;
  return (text, work) => {
    if (spent > totalMs) return null;
    const started = performance.now();
    const value = withinDeadline(text, work);
    spent += performance.now() - started;
    return value;
  };
}

/** For the hub's own texts, which a busy machine must not turn into plain text. */
export const withoutDeadline: typeof withinDeadline = (_text, work) => work();
