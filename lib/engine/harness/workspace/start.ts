// The state in which a task begins. The agent's sandbox and the tests' are both brought to it by this one function.
import { posix } from 'node:path';
import type { Definition } from '@/lib/core/definition';
import { isPerTask } from '@/lib/core/image-schema';
import { RolloutError } from '@/lib/core/outcome';
import { taskSettings } from '@/lib/core/parts/task-settings';
import { commitOf, keepsRoot, listOf, type KeptSpec, type RepositorySpec } from '@/lib/core/parts/workspace';
import { SANDBOX_PATHS, type Sandbox, type SandboxCaps } from '@/lib/core/sandbox';
import { imageFor, namedFiles } from '@/lib/core/task-image';
import { taskPath, type OpenTask } from '@/lib/core/templates';
import { storableText } from '@/lib/core/text';
import { SEED_FOLDER } from '@/lib/core/warming';
import type { PartContext } from '../part';
import { runStep, scratchFolder, StepFailure } from './guest';
import { networkOf, variablesOf, withTaskLimits } from './settings';
import { shown } from './shell';
import { fileEntry, packTree, type Tree } from './tree';

export type StartContext = Pick<PartContext, 'definition' | 'task' | 'secrets' | 'sandboxes' | 'signal'>;

/** 2020-01-01, for every file that comes from the environment. */
const FILE_TIME = 1_577_836_800;

// The script is never a file or an argument. A subshell that it leaves running still has it in memory, which the
// sealed bash closes to the agent.
const SETUP = `mkdir -p -- "$1" && cd -- "$1" || exit
printf 'builtin cd -- %q\\n' "$1" >${SANDBOX_PATHS.state}/shell-state
[[ $2 ]] || exit 0
shell=${SANDBOX_PATHS.runners}/sealed-bash
"$shell" -c : 2>/dev/null || shell=bash
exec -a bash "$shell" --norc -ec 'IFS= read -r -d "" __envhub_setup || true; exec </dev/null; eval "$__envhub_setup"' "$2"`;

export function capsOf({ memoryMb, processes, diskMb }: KeptSpec): SandboxCaps {
  return { memoryMb, processes, diskMb };
}

/** The files that the templates name for a task, placed under `folder`. Later ones win. */
export async function taskFiles(
  definition: Definition,
  templates: readonly string[],
  task: OpenTask,
  folder: string,
): Promise<Tree> {
  const tree: Tree = new Map();
  for (const file of namedFiles(definition, templates, task)) {
    // Copied, because equal buffers would be packed as hard links.
    const content = Buffer.from(await file.read());
    tree.set(posix.join(folder, file.path), fileEntry(content, file.executable ? 0o755 : 0o644, FILE_TIME));
  }
  return tree;
}

export async function putTree(sandbox: Sandbox, tree: Tree, base: string, seconds: number): Promise<void> {
  if (tree.size > 0)
    await runStep(sandbox, ['workspace.sh', 'put', base], { seconds, input: await packTree(tree, base) });
}

/** For steps in which the agent has had no hand, so that a failure is the environment's. */
export async function orEnvironmentFault<Value>(sentence: string, work: Promise<Value>): Promise<Value> {
  try {
    return await work;
  } catch (error) {
    throw error instanceof StepFailure ? new RolloutError('environment', `${sentence} ${error.message}`) : error;
  }
}

async function makeRepository(
  sandbox: Sandbox,
  spec: RepositorySpec,
  { definition, task }: StartContext,
): Promise<void> {
  const { workdir, source, setupSeconds: seconds } = spec;
  const step = (name: string, input?: Uint8Array): Promise<Buffer> => {
    const words = [name, workdir, scratchFolder(), storableText(commitOf(spec, task)), String(spec.history)];
    return runStep(sandbox, ['repository.sh', ...words], { seconds, input });
  };
  if (source === undefined) return void (await step('from_image'));
  const path = taskPath(source, task);
  const bundle = definition.files.find((file) => file.path === path);
  if (bundle) return void (await step('from_bundle', await bundle.read()));
  const tree = await taskFiles(definition, [source], task, workdir);
  if (tree.size === 0) throw new StepFailure('failed', `${path ?? source} is not among the environment's files.`);
  await putTree(sandbox, tree, workdir, seconds);
  await step('from_folder');
}

async function runSetup(sandbox: Sandbox, spec: KeptSpec, { definition, task }: StartContext): Promise<void> {
  const path = spec.setup && taskPath(spec.setup, task);
  const file = definition.files.find((each) => each.path === path);
  const script = file ? new TextDecoder().decode(await file.read()) : '';
  const name = file?.path ?? 'The set-up';
  if (script.includes('\0')) throw new RolloutError('environment', `${name} is not a bash script.`);
  const { end, cap, output } = await sandbox.run({
    argv: ['bash', '--norc', '-c', SETUP, 'bash', spec.workdir, file ? posix.basename(file.path) : ''],
    // A script saved on Windows has CRLF from its first line on.
    input: /^[^\n]*\r\n/.test(script) ? script.replaceAll('\r\n', '\n') : script,
    seconds: spec.setupSeconds,
    outputBytes: 4096,
  });
  if (end.type === 'exit' && end.code === 0 && !cap) return;
  const how = cap
    ? `reached the sandbox's limit on ${cap}`
    : end.type === 'exit'
      ? `failed with exit code ${end.code}`
      : end.type === 'timeout'
        ? `took over ${spec.setupSeconds} s (setupSeconds)`
        : 'wrecked the sandbox';
  throw new RolloutError('environment', storableText(`${name} ${how}.\n${shown(output)}`.trim()));
}

export interface Started {
  sandbox: Sandbox;
  /** With the task's own limits and work folder. */
  part: KeptSpec;
  network: boolean | undefined;
}

/**
 * The caller closes the sandbox. One for `servers` is like the agent's, but hears the tests, and so has the network only
 * if they have it too.
 */
export async function openAtStart(
  given: KeptSpec,
  use: 'agent' | 'servers' | 'scorer',
  context: StartContext,
): Promise<Started> {
  const { definition, task, sandboxes, signal } = context;
  const forTests = use === 'scorer';
  const pool = forTests ? 'scorer' : 'agent';
  const limited = withTaskLimits(given, task);
  const variables = variablesOf(given, forTests, context);
  const network =
    (await networkOf(given, forTests, context)) && (use !== 'servers' || (await networkOf(given, true, context)));
  const image = imageFor(definition, task);
  const caps = { ...capsOf(limited), cpus: taskSettings([given], task).cpus };
  const sandbox = await sandboxes.open(
    { pool, caps, image, warmed: forTests, writableRoot: true, network, variables },
    signal,
  );
  try {
    const ownImage = isPerTask(definition.manifest.image);
    const ofImage = ownImage && keepsRoot(given) ? sandbox.workdir : undefined;
    const spec = { ...limited, workdir: taskSettings([given], task).workdir ?? ofImage ?? given.workdir };
    if (ownImage) {
      const seeding = runStep(sandbox, ['workspace.sh', 'unpack_seed', SEED_FOLDER], { seconds: spec.setupSeconds });
      await orEnvironmentFault("The image's files in /work and /tmp could not be put back.", seeding);
    }
    if (spec.type === 'repository') {
      await orEnvironmentFault('The repository could not be made.', makeRepository(sandbox, spec, context));
    }
    const files = await taskFiles(definition, listOf(spec.files), task, spec.workdir);
    await orEnvironmentFault(
      "The task's files could not be copied.",
      putTree(sandbox, files, spec.workdir, spec.setupSeconds),
    );
    await runSetup(sandbox, spec, context);
    return { sandbox, part: spec, network };
  } catch (error) {
    await sandbox.close();
    throw error;
  }
}
