// A bundle is a folder on the host with all that a sandbox sees besides the system: the runners, a made-up /etc and
// the spec's files. Sandboxes with the same files share one, and it goes once it has been idle for a while.
import { rmSync } from 'node:fs';
import { chmod, chown, copyFile, mkdir, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { RolloutError } from '@/lib/core/outcome';
import { SANDBOX_PATHS, type SandboxFile, type SandboxFiles } from '@/lib/core/sandbox';
import { isWithin, NOBODY, SANDBOX_USER, type Host } from './host';
import { ownedName } from './leftovers';

export interface Bundle {
  dir: string;
  release(): void;
}

export type TakeBundle = (files: SandboxFiles | undefined) => Promise<Bundle>;

const IDLE_MS = 30_000;
const ETC = {
  passwd: `sandbox:x:${SANDBOX_USER}:${SANDBOX_USER}::${SANDBOX_PATHS.work}:/bin/bash\nnobody:x:65534:65534::/:/bin/false\n`,
  group: `sandbox:x:${SANDBOX_USER}:\nnogroup:x:65534:\n`,
  hosts: '127.0.0.1 localhost sandbox\n::1 localhost\n',
  // A place to mount the host's.
  'ld.so.cache': '',
};

const onDisk = new Set<string>();
process.once('exit', () => onDisk.forEach((dir) => rmSync(dir, { recursive: true, force: true })));

// Modes are set outright, because under a strict umask the sandbox's user could read nothing.
async function makeFolder(dir: string): Promise<void> {
  const first = await mkdir(dir, { recursive: true });
  for (let made = dir; first && isWithin(first, made); made = dirname(made)) await chmod(made, 0o755);
}

async function put(dir: string, { path, content, executable }: SandboxFile): Promise<void> {
  const target = join(dir, path);
  if (!isWithin(dir, target)) throw new RolloutError('environment', `The file ${path} lies outside its folder.`);
  await makeFolder(dirname(target));
  await writeFile(target, content);
  await chmod(target, executable ? 0o755 : 0o644);
}

async function write(dir: string, host: Host, files: SandboxFiles | undefined): Promise<void> {
  await mkdir(dir, { mode: 0o700 });
  if (host.root) await chown(dir, 0, NOBODY).then(() => chmod(dir, 0o750));
  for (const folder of ['files', 'runners/bin', 'etc/alternatives']) await makeFolder(join(dir, folder));
  for (const runner of host.runners) await put(join(dir, 'runners'), runner);
  const sealed = join(dir, 'runners/sealed-bash');
  await copyFile(host.bash, sealed).then(() => chmod(sealed, 0o111));
  for (const [name, target] of Object.entries(host.commands)) await symlink(target, join(dir, 'runners/bin', name));
  for (const [path, content] of Object.entries(ETC)) await put(join(dir, 'etc'), { path, content, executable: false });
  for await (const file of files?.read() ?? []) await put(join(dir, 'files'), file);
}

interface Entry {
  dir: string;
  written: Promise<void>;
  users: number;
  idle?: NodeJS.Timeout;
}

export function createBundles(host: Host): TakeBundle {
  const entries = new Map<string | undefined, Entry>();

  function add(files: SandboxFiles | undefined): Entry {
    const dir = join(host.scratch, ownedName());
    const entry = { dir, written: write(dir, host, files), users: 0 };
    onDisk.add(dir);
    entries.set(files?.key, entry);
    return entry;
  }

  function drop(key: string | undefined, entry: Entry): void {
    if (entries.get(key) !== entry) return;
    entries.delete(key);
    rm(entry.dir, { recursive: true, force: true }).then(
      () => onDisk.delete(entry.dir),
      () => 'It is tried again at exit.',
    );
  }

  return async (files) => {
    const key = files?.key;
    const entry = entries.get(key) ?? add(files);
    clearTimeout(entry.idle);
    entry.users++;
    try {
      await entry.written;
    } catch (error) {
      drop(key, entry);
      throw error;
    }
    return {
      dir: entry.dir,
      release() {
        if (--entry.users === 0) entry.idle = setTimeout(() => drop(key, entry), IDLE_MS).unref();
      },
    };
  };
}
