// A pid alone does not name a process, since it is reused after a reboot and in every container.
// Plain JavaScript, because the set-up scripts use it before anything is installed.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/**
 * @param {number} pid
 * @returns {string | null}
 */
function startTime(pid) {
  if (process.platform !== 'linux') {
    const env = { ...process.env, LC_ALL: 'C', TZ: 'UTC' };
    const line = spawnSync('ps', ['-o', 'state=,lstart=', '-p', String(pid)], { encoding: 'utf8', env }).stdout?.trim();
    return line && !line.startsWith('Z') ? line.replace(/^\S+/, '').replace(/\W/g, '') : null;
  }
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (fields[0] === 'Z') return null;
    return `${fields[19]}-${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').slice(0, 8)}`;
  } catch {
    return null;
  }
}

/**
 * The pid and start time of a running process, fit for a file's name. Null once it has ended.
 * @param {number} pid
 * @returns {string | null}
 */
export function identityOf(pid) {
  const started = startTime(pid);
  return started === null ? null : `${pid}-${started}`;
}

/**
 * The pid of that very process, if it still runs.
 * @param {string} identity
 * @returns {number | null}
 */
export function livePid(identity) {
  const pid = Number.parseInt(identity, 10);
  return pid > 0 && identityOf(pid) === identity ? pid : null;
}
