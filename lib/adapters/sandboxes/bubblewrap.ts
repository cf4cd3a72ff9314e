// The command line of a sandbox. Nothing of the host is inside unless it is named here.
import { existsSync, lstatSync, readlinkSync, statSync } from 'node:fs';
import { release } from 'node:os';
import { join } from 'node:path';
import { SANDBOX_PATHS, type SandboxCaps } from '@/lib/core/sandbox';
import { ancestors, isWithin, librariesBeside, NOBODY, SANDBOX_USER, SYSTEM_PATH, type Host } from './host';

export type CommandLine = (bundle: string, caps: SandboxCaps, limits: 'cgroups' | 'rlimits') => string[];

const SHARED_MEMORY_MB = 64;
const STATE_MB = 16;
/** The data limit also counts address space that is reserved and never touched, such as Node's thread stacks. */
const RESERVED_MB = 128;

const VARIABLES = {
  PATH: `${SANDBOX_PATHS.runners}/bin:${SYSTEM_PATH}`,
  HOME: SANDBOX_PATHS.work,
  USER: 'sandbox',
  LANG: 'C.UTF-8',
  TERM: 'dumb',
  PAGER: 'cat',
  // The same reply gets the same score each time, on a machine with any number of cores.
  PYTHONHASHSEED: '0',
  OMP_NUM_THREADS: '1',
};

// --new-session is left out: launch.sh has no terminal to protect, and needs process 1 in its own process group.
const ISOLATION = [
  ...['--unshare-all', '--unshare-user', '--disable-userns', '--cap-drop', 'ALL', '--as-pid-1', '--die-with-parent'],
  ...['--uid', String(SANDBOX_USER), '--gid', String(SANDBOX_USER), '--hostname', 'sandbox', '--clearenv'],
  ...Object.entries(VARIABLES).flatMap((variable) => ['--setenv', ...variable]),
];

const readOnly = (source: string, target = source): string[] => ['--ro-bind', source, target];
const sized = (mb: number, dir: string): string[] => ['--size', String(mb * 2 ** 20), '--tmpfs', dir];

/** The system's programs and libraries and the runtimes, less the hidden folders. */
function systemMounts({ runtimePaths, hidden }: Host): string[] {
  const tops = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64'].filter(existsSync);
  const links = tops.filter((path) => lstatSync(path).isSymbolicLink());
  const wanted = [...tops.filter((path) => !links.includes(path)), ...runtimePaths];
  const rules = [
    ...hidden.filter((path) => !wanted.includes(path)).map((path) => ({ path, shown: false })),
    ...wanted.map((path) => ({ path, shown: true })),
  ].sort((a, b) => a.path.length - b.path.length);

  // A rule takes a mount only where it differs from the nearest one above it.
  const mounts: typeof rules = [];
  for (const rule of rules) {
    const above = mounts.findLast(({ path }) => isWithin(path, rule.path));
    if (rule.shown !== (above?.shown ?? false)) mounts.push(rule);
  }
  return [
    ...links.flatMap((path) => ['--symlink', readlinkSync(path), path]),
    ...mounts.flatMap(({ path, shown }) => (shown ? readOnly(path) : ['--tmpfs', path])),
    ...mounts.flatMap(({ path, shown }) => (shown ? [] : ['--remount-ro', path])),
  ];
}

/**
 * A root worker starts bubblewrap as nobody, who cannot enter a folder such as /root. Where something needed lies in
 * one, a first bubblewrap swaps that folder, in a private view, for an open one that holds only what is needed.
 */
function dropRoot(host: Host): string[] {
  const setpriv = ['setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups', '--'];
  const closedAbove = (path: string): string | undefined =>
    ancestors(path).find((dir) => !(statSync(dir).mode & 0o001));
  const needed = [host.bwrap, ...librariesBeside(host.bwrap), ...host.runtimePaths, host.scratch];
  const unreachable = [...new Set(needed)].filter(closedAbove);
  if (unreachable.length === 0) return setpriv;
  return [
    ...[host.bwrap, '--dev-bind', '/', '/'],
    ...[...new Set(unreachable.flatMap((path) => closedAbove(path) ?? []))].flatMap((dir) => ['--tmpfs', dir]),
    ...[...new Set(unreachable.flatMap(ancestors))].flatMap((dir) => ['--dir', dir]),
    ...unreachable.flatMap((path) => readOnly(path)),
    ...['--', ...setpriv],
  ];
}

/** Before Linux 5.14 the process limit counted all of a user's processes, not one sandbox's. */
function countsProcessesPerSandbox(): boolean {
  return release().localeCompare('5.14', 'en', { numeric: true }) >= 0;
}

export function bubblewrapCommand(host: Host): CommandLine {
  const start = [...(host.root ? dropRoot(host) : []), host.bwrap, ...ISOLATION];
  const system = systemMounts(host);
  const etc = ['/etc/alternatives', '/etc/ld.so.cache'].filter(existsSync).flatMap((path) => readOnly(path));
  const { work, files, runners, state } = SANDBOX_PATHS;

  return (bundle, caps, limits) => [
    ...start,
    ...['--proc', '/proc', '--dev', '/dev'],
    ...sized(SHARED_MEMORY_MB, '/dev/shm'),
    ...sized(caps.diskMb, '/tmp'),
    ...sized(caps.diskMb, work),
    ...sized(STATE_MB, state),
    ...system,
    ...readOnly(join(bundle, 'etc'), '/etc'),
    ...etc,
    ...readOnly(join(bundle, 'runners'), runners),
    ...readOnly(join(bundle, 'files'), files),
    // These two are held in memory and have no size.
    ...['--remount-ro', '/dev', '--remount-ro', '/'],
    ...['--chdir', work, '--', 'bash', '--norc', `${runners}/supervisor.sh`, String(caps.processes), '-c', '0'],
    ...(limits === 'rlimits' || countsProcessesPerSandbox() ? ['-u', String(caps.processes)] : []),
    ...(limits === 'rlimits' ? ['-d', String((caps.memoryMb + RESERVED_MB) * 1024)] : []),
  ];
}
