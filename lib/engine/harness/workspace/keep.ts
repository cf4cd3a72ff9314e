// Takes what the agent left out of its sandbox. Work that cannot be kept is the agent's failure, and never an error.
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { LEFT, type Changes } from '@/lib/core/left';
import {
  keepsRoot,
  keptPaths,
  type KeptSpec,
  type RepositorySpec,
  type TerminalSpec,
} from '@/lib/core/parts/workspace';
import type { Sandbox } from '@/lib/core/sandbox';
import { textArtifact, type Artifact } from '../../artifacts';
import type { PartContext } from '../part';
import { CARRY_SECONDS, killAll, MB, runStep, scratchFolder, StepFailure } from './guest';
import { leadsAstray } from './links';
import { changedInRoot, listRoot } from './root';
import { watchServers } from './servers';
import { orEnvironmentFault } from './start';
import { fingerprint, packTree, readTree, type Entry, type Tree } from './tree';

const START_PACK_MB = 256;
/** Headers of a tar, which do not count against a small `keepMb`. */
const SLACK_BYTES = MB / 4;

type Keep = () => Promise<Artifact[]>;

function orTooMuch(work: Promise<Buffer>, sentence: string): Promise<Buffer> {
  return work.catch((error: unknown) => {
    throw error instanceof StepFailure && error.kind === 'too_much' ? new StepFailure('too_much', sentence) : error;
  });
}

export async function snapshot(sandbox: Sandbox, spec: TerminalSpec): ReturnType<typeof readTree> {
  const roots = keptPaths(spec);
  const options = { seconds: CARRY_SECONDS, maxBytes: spec.keepMb * MB + SLACK_BYTES };
  const printed = await orTooMuch(
    runStep(sandbox, ['workspace.sh', 'pack', ...roots], options),
    `There is more than ${spec.keepMb} MB (keepMb) in ${roots.join(', ')}.`,
  );
  const end = printed[0] === 0 ? 0 : printed.indexOf('\0\0') + 1;
  const taken = await readTree(printed.subarray(end + 1), roots);
  for (const record of printed.toString('utf8', 0, end).split('\0', taken.tree.size)) {
    const entry = taken.tree.get(record.slice(record.indexOf(' ') + 1));
    if (entry) entry.mode = (parseInt(record, 8) || 0) & 0o777;
  }
  return taken;
}

function changesArtifact(changes: Changes): Artifact {
  return textArtifact(LEFT.changes, JSON.stringify(changes));
}

type Known = Map<string, { print: string; type: Entry['type'] }>;

function changesSince(start: Known, tree: Tree): Changes['changes'] {
  const changes: Changes['changes'] = [];
  for (const [path, entry] of tree) {
    const before = start.get(path)?.print;
    const size = entry.type === 'file' ? entry.content.length : 0;
    if (before !== fingerprint(entry))
      changes.push({ path, status: before ? 'changed' : 'added', type: entry.type, size });
  }
  for (const [path, { type }] of start) if (!tree.has(path)) changes.push({ path, status: 'removed', type, size: 0 });
  return changes.sort((a, b) => (a.path < b.path ? -1 : 1));
}

async function knownFiles(sandbox: Sandbox, spec: TerminalSpec): Promise<Known> {
  const { tree } = await snapshot(sandbox, spec);
  return new Map([...tree].map(([path, entry]) => [path, { print: fingerprint(entry), type: entry.type }]));
}

function strayLinks(tree: Tree, isOld: (path: string, link: Entry) => boolean): Changes['leftOut'] {
  const astray = [...tree].flatMap(([path, entry]) => {
    if (entry.type !== 'symlink' || isOld(path, entry)) return [];
    return leadsAstray(tree, path, []) ? { path, why: 'link' as const, target: entry.target.slice(0, 500) } : [];
  });
  for (const { path } of astray) tree.delete(path);
  return astray;
}

async function filesArtifact(tree: Tree): Promise<Artifact> {
  const content = await promisify(gzip)(await packTree(tree), { level: 1 });
  return { name: LEFT.files, mediaType: 'application/gzip', content };
}

async function watchRoot(sandbox: Sandbox, spec: TerminalSpec): Promise<Keep> {
  const start = await listRoot(sandbox);
  return () =>
    changedInRoot(sandbox, spec, start, async ({ tree, changes, leftOut }) => {
      const astray = strayLinks(tree, () => false);
      const kept = changes.filter(({ path, status }) => status === 'removed' || tree.has(path));
      return [
        changesArtifact({ fault: null, changes: kept, leftOut: [...leftOut, ...astray] }),
        await filesArtifact(tree),
      ];
    });
}

async function watchFiles(sandbox: Sandbox, spec: TerminalSpec): Promise<Keep> {
  const start = await knownFiles(sandbox, spec);
  return async () => {
    const { tree, leftOut } = await snapshot(sandbox, spec);
    const astray = strayLinks(tree, (path, link) => start.get(path)?.print === fingerprint(link));
    return [
      changesArtifact({ fault: null, changes: changesSince(start, tree), leftOut: [...leftOut, ...astray] }),
      await filesArtifact(tree),
    ];
  };
}

async function watchRepository(sandbox: Sandbox, { workdir, keepMb }: RepositorySpec): Promise<Keep> {
  const step = (name: string, mb: number, input?: Buffer): Promise<Buffer> =>
    runStep(sandbox, ['repository.sh', name, workdir, scratchFolder()], {
      seconds: CARRY_SECONDS,
      maxBytes: mb * MB,
      input,
    });
  const start = await orTooMuch(step('export_start', START_PACK_MB), `Its files pack to over ${START_PACK_MB} MB.`);
  return async () => {
    // The patch is worked out in /tmp, which the agent may have filled.
    if (!workdir.startsWith('/tmp')) {
      const argv = ['bash', '--norc', '-c', 'chmod -R u+rwX /tmp; find /tmp -mindepth 1 -delete'];
      await sandbox.run({ argv, input: '', seconds: CARRY_SECONDS, outputBytes: 2 });
    }
    const content = await orTooMuch(step('make_patch', keepMb, start), `The patch is over ${keepMb} MB (keepMb).`);
    return [{ name: LEFT.patch, mediaType: 'text/x-diff', content }];
  };
}

/** Notes the start. What it returns ends the agent's processes, and gives the artifacts. */
export async function watch(sandbox: Sandbox, spec: KeptSpec, secrets: PartContext['secrets']): Promise<Keep> {
  const watching =
    spec.type === 'terminal'
      ? (keepsRoot(spec) ? watchRoot : watchFiles)(sandbox, spec)
      : watchRepository(sandbox, spec);
  const keep = await orEnvironmentFault("The task's own files cannot be kept for grading.", watching);
  const noteServers = keepsRoot(spec) ? await watchServers(sandbox, secrets) : undefined;
  return async () => {
    const servers = (await noteServers?.()) ?? [];
    await killAll(sandbox);
    try {
      return [...(await keep()), ...servers];
    } catch (error) {
      if (error instanceof StepFailure) return [changesArtifact({ fault: error.message, changes: [], leftOut: [] })];
      throw error;
    }
  };
}
