// One folder for all that a run of the tests leaves. Vitest ends its workers by a signal, so they cannot clear up.
import { spawn, spawnSync } from 'node:child_process';
import { chmodSync, existsSync, mkdtempSync, statfsSync, writeFileSync } from 'node:fs';
import { freemem, tmpdir } from 'node:os';
import { basename, join } from 'node:path';

const PREFIX = 'envhub-tests-';
/** The tests make and delete some hundred thousand files, and on a virtual machine's disk each deletion can take 2 ms. */
const MEMORY = '/dev/shm';
const NEEDED_BYTES = 10 * 2 ** 30;

function memoryHasRoom() {
  if (!existsSync(MEMORY)) return false;
  const { bavail, bsize } = statfsSync(MEMORY);
  return Math.min(bavail * bsize, freemem()) >= NEEDED_BYTES;
}

/** @param {string} folder */
function allowsPrograms(folder) {
  const program = join(folder, 'trial');
  writeFileSync(program, '#!/bin/sh\n', { mode: 0o755 });
  return spawnSync(program).status === 0;
}

/** @param {string} parent */
function passingFolder(parent) {
  const path = mkdtempSync(join(parent, PREFIX));
  // As /tmp is, since PostgreSQL and sandboxes run as other users.
  chmodSync(path, 0o1777);
  // The kernel closes its input however this process ends.
  spawn('sh', ['-c', 'read -r _; rm -rf "$0"', path], { stdio: ['pipe', 'ignore', 'ignore'], detached: true }).unref();
  return path;
}

/**
 * A folder for TMPDIR, which goes when this process does. It is in memory if there is room and TMPDIR names no other place.
 * @returns {string}
 */
export function temporaryFolder() {
  if (basename(tmpdir()).startsWith(PREFIX)) return tmpdir();
  const inMemory = !process.env.TMPDIR && memoryHasRoom() ? passingFolder(MEMORY) : undefined;
  return inMemory && allowsPrograms(inMemory) ? inMemory : passingFolder(tmpdir());
}
