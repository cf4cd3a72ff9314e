// What a process and all that it started have used, read from Linux's /proc.
import { readdirSync, readFileSync } from 'node:fs';

const TICK_MS = 10;

/** Empty once the process has gone. */
function read(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
}

export function childrenOf(pid: number): number[] {
  try {
    const listed = readdirSync(`/proc/${pid}/task`).map((thread) => read(`${pid}/task/${thread}/children`));
    return listed.join(' ').split(' ').filter(Boolean).map(Number);
  } catch {
    return [];
  }
}

export function familyOf(pid: number): number[] {
  return [pid, ...childrenOf(pid).flatMap(familyOf)];
}

/** With the children that have ended and been collected. */
export function cpuMsOf(pid: number): number {
  const ticks = familyOf(pid).flatMap((each) => read(`${each}/stat`).split(') ')[1]?.split(' ').slice(11, 15) ?? []);
  return ticks.reduce((sum, each) => sum + Number(each) * TICK_MS, 0);
}

/** In bytes: a field of /proc/PID/status or smaps_rollup, such as VmHWM or Pss. */
export function memoryOf(pid: number, file: 'status' | 'smaps_rollup', field: string): number {
  return 1024 * Number(new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(read(`${pid}/${file}`))?.[1] ?? 0);
}
