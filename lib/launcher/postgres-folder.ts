// PostgreSQL refuses to run as root, and another user cannot pass through a private folder such as /root.
// So root opens the folder itself and hands down the descriptor, which Linux lets a process use as a path.
// No folder's permissions are loosened, and no privilege is needed beyond changing user.
import { execFileSync } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readFileSync, statSync } from 'node:fs';
import type { ChildSpec } from './child';
import { isRoot } from './folders';

export interface PostgresFolder {
  /** The folder's path for us. */
  path: string;
  /** The same folder's path for PostgreSQL. */
  inside: string;
  /** How to start a process that can use `inside`. */
  access: Pick<ChildSpec, 'user' | 'descriptor' | 'cwd'>;
  close(): void;
}

/** initdb insists on a user who has a name. */
function unprivilegedUser(owner: number): { uid: number; gid: number } {
  const users = readFileSync('/etc/passwd', 'utf8')
    .split('\n')
    .map((line) => line.split(':'))
    .map(([name, , uid, gid]) => ({ name, uid: Number(uid), gid: Number(gid) }))
    .filter(({ uid }) => uid > 0);
  const named = (wanted: string): (typeof users)[number] | undefined => users.find(({ name }) => name === wanted);
  const user = users.find(({ uid }) => uid === owner) ?? named('postgres') ?? named('nobody');
  if (!user)
    throw new Error('PostgreSQL does not run as root. Add a user named postgres, or start the hub as another user.');
  return { uid: user.uid, gid: user.gid };
}

export function openPostgresFolder(path: string): PostgresFolder {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  const owner = statSync(path).uid;
  if (!isRoot()) {
    if (owner !== process.getuid?.()) {
      throw new Error(
        `${path} belongs to another user. Start the hub as before, or take the data folder over with chown -R.`,
      );
    }
    return { path, inside: path, access: { cwd: '/' }, close: () => undefined };
  }
  if (process.platform !== 'linux') {
    throw new Error('PostgreSQL does not run as root. Start the hub as another user, or set DATABASE_URL.');
  }
  const user = unprivilegedUser(owner);
  if (owner !== user.uid) execFileSync('chown', ['-R', `${user.uid}:${user.gid}`, `${path}/`]);
  const descriptor = openSync(path, 'r');
  return {
    path,
    inside: '/proc/self/fd/3',
    access: { user, descriptor, cwd: '/' },
    close: () => closeSync(descriptor),
  };
}
