// A lock between processes that a SIGKILL cannot leave stuck. Each contender first announces itself with a file and
// then looks for live rivals, so of two that arrive together at least one sees the other.
// Plain JavaScript, because the set-up scripts use it before anything is installed.
import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { identityOf, livePid } from './identity.mjs';

/** @typedef {{ release: () => void } | { holder: number }} Attempt */

/**
 * @param {string} folder
 * @returns {Attempt}
 */
function attempt(folder) {
  mkdirSync(folder, { recursive: true });
  const mine = `${identityOf(process.pid)}.${randomUUID()}`;
  const release = () => rmSync(join(folder, mine), { force: true });
  writeFileSync(join(folder, mine), '');
  for (const rival of readdirSync(folder).filter((name) => name !== mine)) {
    const holder = livePid(rival.split('.')[0] ?? '');
    if (holder !== null) {
      release();
      return { holder };
    }
    rmSync(join(folder, rival), { force: true });
  }
  return { release };
}

/**
 * Takes the lock, or names the process that still holds it after `patienceMs`.
 * @param {string} folder
 * @param {number} patienceMs
 * @returns {Promise<Attempt>}
 */
export async function takeLock(folder, patienceMs) {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    const result = attempt(folder);
    if ('release' in result || Date.now() >= deadline) return result;
    await sleep(20 + Math.random() * 100);
  }
}

/**
 * Waits for the lock, however long that takes.
 * @template Value
 * @param {string} folder
 * @param {() => Promise<Value>} work
 * @returns {Promise<Value>}
 */
export async function withLock(folder, work) {
  const lock = await takeLock(folder, Infinity);
  try {
    return await work();
  } finally {
    if ('release' in lock) lock.release();
  }
}
