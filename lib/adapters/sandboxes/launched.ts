// A bubblewrap sandbox as the worker holds it: launch.sh, its process group and its cgroup.
import { shellWord } from '@/lib/core/shell-word';
import type { Cgroup } from './cgroups';
import type { Box } from './driver';
import type { Pipes } from './pipes';
import type { Shell } from './shells';

/** What a shell reports for SIGKILL and SIGTERM. Nothing inside can send either to process 1. */
const KILLED_FROM_OUTSIDE = ['', '137', '143'];

export function launch(
  { child, streams: { script, requests, replies, output, lifeline }, ended }: Shell,
  launcher: string,
  commandLine: readonly string[],
  cgroup: Cgroup | null,
  pipes: Pipes,
): Box {
  const words = [...(cgroup?.joinFiles ?? []), '--', ...commandLine];
  script.end(`set -- ${words.map(shellWord).join(' ')}\n${launcher}`);
  let exitStatus = '';
  let over = false;

  /** To launch.sh's whole group. All but the supervisor ignore SIGURG. */
  function signal(name: 'SIGURG' | 'SIGKILL'): void {
    if (over || child.pid === undefined) return;
    try {
      process.kill(-child.pid, name);
    } catch {
      // The group has ended meanwhile.
    }
  }

  lifeline.on('data', (chunk: Buffer) => (exitStatus += chunk.toString().trim()));
  replies.once('close', () => lifeline.end('\n'));
  child.once('exit', (code) => code === 0 || signal('SIGKILL')).once('close', () => (over = true));
  return {
    requests,
    replies,
    output,
    ended,
    interruptMs: 100,
    interrupt: () => signal('SIGURG'),
    kill: () => signal('SIGKILL'),
    memoryKills: () => cgroup?.memoryKills() ?? 0,
    reachedMemoryCap: () => cgroup?.reachedMemoryCap() ?? false,
    cause: () => Promise.resolve(KILLED_FROM_OUTSIDE.includes(exitStatus) ? 'outside' : 'inside'),
    connect: (argv, _variables, ask) => pipes.connect(argv, ask),
  };
}
