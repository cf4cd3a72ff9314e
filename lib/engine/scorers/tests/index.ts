// Hidden tests, in a fresh sandbox, on a copy of what the agent left. A failure before the agent's work is laid in is
// the environment's. From then on it is the agent's, and scores 0: an agent cannot turn a 0 into an error.
import { plural } from '@/lib/core/format';
import { changesSchema, LEFT } from '@/lib/core/left';
import { RolloutError, type Mark } from '@/lib/core/outcome';
import { taskSettings } from '@/lib/core/parts/task-settings';
import { isKept, keepsRoot, listOf, TESTS_FOLDER, type KeptSpec } from '@/lib/core/parts/workspace';
import type { Sandbox } from '@/lib/core/sandbox';
import type { TestsSpec } from '@/lib/core/scorers/tests';
import { excerpt, storableText } from '@/lib/core/text';
import { CARRY_SECONDS, StepFailure } from '../../harness/workspace/guest';
import { shown } from '../../harness/workspace/shell';
import { openAtStart, orEnvironmentFault, putTree, taskFiles, type StartContext } from '../../harness/workspace/start';
import type { Tree } from '../../harness/workspace/tree';
import type { Scorer, ScorerContext, Verdict } from '../scorer';
import { expectedOf } from './expected';
import { changeFlags, limited, transcriptFlags } from './flags';
import { layFiles, layPatch, type Laid, type Laying } from './lay';
import { layRoot } from './lay-root';
import { runCommand, runRunner, type Ran, type TestPlan } from './run';
import { runScript, scriptVerdict, type ScriptRun } from './script';
import { restartServers, serversLeft, withoutPortsOf } from './servers';
import { tally } from './tally';

const NAMED_UNDONE = 10;

function zero(explanation: string, mark: Mark | null = null): Verdict {
  return { value: 0, extracted: null, target: null, explanation: storableText(explanation.trim()), mark };
}

function rootOf({ at, files, script }: TestsSpec, part: KeptSpec): string {
  return at ?? (script || (part.type === 'terminal' && files) ? TESTS_FOLDER : part.workdir);
}

type Lay = (laying: Laying, workdir: string) => Promise<Laid>;

/** How to lay in what the agent left, or why there is nothing. */
async function workOf({ part, expected }: TestPlan, { left }: ScorerContext): Promise<string | Lay> {
  const [listing, work] = await Promise.all([
    left(LEFT.changes),
    left(part.type === 'terminal' ? LEFT.files : LEFT.patch),
  ]);
  const changes = listing && changesSchema.parse(JSON.parse(new TextDecoder().decode(listing)));
  if (changes?.fault) return changes.fault;
  if (work && part.type === 'repository')
    return (laying, workdir) => layPatch(laying, { ...part, workdir }, work, expected.testPatch);
  if (work && changes && part.type === 'terminal')
    return (laying, workdir) => (keepsRoot(part) ? layRoot : layFiles)(laying, { ...part, workdir }, work, changes);
  throw new RolloutError(
    'environment',
    `The tests need what the agent left in its ${part.type}, and this rollout has none.`,
  );
}

/** The agent's files may be why a runner did not start. If it does not start without them either, it is missing. */
async function requireRunner(plan: TestPlan, context: StartContext): Promise<void> {
  const { spec, part } = plan;
  const { sandbox } = await openAtStart(part, 'scorer', context);
  try {
    const { run, output, end } = await runRunner(sandbox, plan, []);
    // `before` may rightly fail without the agent's work, and then the runner's absence cannot be told.
    const said = shown(output);
    const absent = /No module named '?pytest|exec: .*: not found|node:test/.test(said);
    if (run || (spec.before && !absent) || end.type === 'timeout') return;
    const advice = `${spec.runner} does not start in the sandbox. Add it to the environment's image.`;
    throw new RolloutError('environment', storableText(`${advice}\n${said}`.trim()));
  } finally {
    await sandbox.close();
  }
}

/** Likewise, hidden tests that cannot be written at the task's start are no fault of the agent's. */
async function requireRoom({ part }: TestPlan, hidden: Tree, context: StartContext): Promise<void> {
  const { sandbox } = await openAtStart(part, 'scorer', context);
  try {
    await orEnvironmentFault('The hidden tests cannot be put in place.', putTree(sandbox, hidden, '/', CARRY_SECONDS));
  } finally {
    await sandbox.close();
  }
}

/** And a download that fails without the agent's work too. So no agent can bring this error about in a sound task. */
async function requireDownloads(plan: TestPlan, hidden: Tree, context: StartContext): Promise<void> {
  const { sandbox } = await openAtStart(plan.part, 'scorer', context);
  try {
    await orEnvironmentFault('The hidden tests cannot be put in place.', putTree(sandbox, hidden, '/', CARRY_SECONDS));
    const { outage } = await runScript(sandbox, plan);
    if (!outage) return;
    const sentence = "The task is broken: its test script cannot install what it needs, even without the agent's work.";
    throw new RolloutError('environment', storableText(`${sentence}\n${outage}`));
  } finally {
    await sandbox.close();
  }
}

function verdictOf({ spec, part, expected }: TestPlan, { run, end, cap, output }: Ran): Verdict {
  const printed = shown(output).trim();
  const { value, sentence, items } = tally(run ?? { results: [], gaps: [] }, expected, spec.partial);
  const stopped = (why: string, mark: Mark | null = null): Verdict => ({ ...zero(`${why}\n${printed}`, mark), items });
  if (cap === 'memory') return stopped(`The tests hit the memory cap of ${part.memoryMb} MB.`, 'memory_cap');
  if (end.type === 'timeout') return stopped(`The tests hit their time cap of ${spec.seconds} s.`, 'time_cap');
  if (end.type === 'lost') return stopped('The code under test wrecked the sandbox.');
  if (!run) return stopped("The tests did not start on the agent's work.");
  if (run.disarmed) {
    const flags = ['A test that has to fail passed, so the code under test disarmed the test runner.'];
    return { ...zero('The results cannot be trusted.'), flags };
  }
  const unexplained = value < 1 && (run.results.length === 0 || run.gaps.length > 0);
  return { ...zero(unexplained ? `${sentence}\n${printed}` : sentence), value, items };
}

function withChanges(verdict: Verdict, { changes, flags }: Laid): Verdict {
  const undone = changes.filter(({ guarded }) => guarded).map(({ path }) => excerpt(path, 200));
  const more = undone.length > NAMED_UNDONE ? ` and ${plural(undone.length - NAMED_UNDONE, 'more file')}` : '';
  const note =
    undone.length > 0
      ? ` The tests ran without the agent's changes to ${undone.slice(0, NAMED_UNDONE).join(', ')}${more}.`
      : '';
  return {
    ...verdict,
    explanation: verdict.explanation.replace(/$/m, () => note),
    flags: [...(verdict.flags ?? []), ...flags, ...changeFlags(changes)],
  };
}

type Hooks = Partial<Record<'beforeWork' | 'afterScript', (tests: Sandbox) => Promise<void>>>;

async function runTests(declared: TestPlan, lay: Lay, context: ScorerContext, hooks: Hooks): Promise<Verdict> {
  const { spec, task } = declared;

  const { sandbox, part } = await openAtStart(declared.part, 'scorer', { ...context, task });
  const plan = { ...declared, part, root: rootOf(spec, part) };
  let hidden: Tree = new Map();
  let laid: Laid;
  let ran: Ran | ScriptRun;
  try {
    hidden = await taskFiles(context.definition, [...listOf(spec.files), ...listOf(spec.script)], task, plan.root);
    await hooks.beforeWork?.(sandbox);
    laid = await lay({ sandbox, spec, hidden }, part.workdir);
    if (spec.script) ran = await runScript(sandbox, plan, hooks.afterScript);
    else ran = await (spec.command ? runCommand(sandbox, plan, spec.command) : runRunner(sandbox, plan));
  } catch (error) {
    if (!(error instanceof StepFailure)) throw error;
    // It gives up its slot first, or a full pool would wait for itself.
    await sandbox.close();
    await requireRoom(plan, hidden, { ...context, task });
    return zero(`The agent's work could not be put in place. ${error.message}`);
  } finally {
    await sandbox.close();
  }
  if ('outage' in ran) {
    if (ran.outage) await requireDownloads(plan, hidden, { ...context, task });
    return withChanges(scriptVerdict(plan, ran), laid);
  }
  if (!ran.run) await requireRunner(plan, { ...context, task });
  return withChanges(verdictOf(plan, ran), laid);
}

function noting(verdict: Verdict, note: string): Verdict {
  return { ...verdict, explanation: verdict.explanation.replace(/$/m, () => storableText(` ${note}`)) };
}

/**
 * A script may start a server itself, or expect the agent's. So one that gives less than full marks alone runs once more
 * beside the agent's servers. If it asks one, the higher reward stands. Else any listener would buy a second try.
 */
async function testWork(plan: TestPlan, context: ScorerContext): Promise<Verdict> {
  const { spec, task } = plan;
  const lay = await workOf(plan, context);
  if (typeof lay === 'string') return zero(`The agent's work could not be kept. ${lay}`);
  let left = spec.script ? await serversLeft(context) : [];
  const alone = await runTests(plan, lay, context, {
    async afterScript(tests) {
      if (left.length > 0) left = await withoutPortsOf(tests, left);
    },
  });
  if (alone.value >= 1 || left.length === 0) return alone;

  const { sandbox, part } = await openAtStart(plan.part, 'servers', { ...context, task });
  try {
    const servers = await restartServers(sandbox, left, () => lay({ sandbox, spec, hidden: new Map() }, part.workdir));
    const beside = await runTests(plan, lay, context, { beforeWork: servers.bridge });
    const ports = excerpt(servers.ports.join(', '), 100);
    if (!servers.asked() || beside.value < alone.value) return alone;
    return noting(beside, `What the agent left listening (port ${ports}) was started again for the tests.`);
  } catch (error) {
    if (!(error instanceof StepFailure)) throw error;
    return noting(alone, `What the agent left listening could not be started again. ${error.message}`.trim());
  } finally {
    await sandbox.close();
  }
}

export const testsScorer: Scorer<'tests'> = async (declared, input, context) => {
  const part = context.definition.manifest.harness.tools.find((each) => isKept(each));
  if (!part) throw new RolloutError('environment', 'The tests scorer needs a terminal or a repository.');
  const { task } = input;
  const spec = { ...declared, seconds: taskSettings([part], task).testSeconds ?? declared.seconds };
  const verdict = await testWork(
    { spec, part, task, expected: expectedOf(spec, task), root: rootOf(spec, part) },
    context,
  );
  const { flags: found = [], ...rest } = verdict;
  const flags = limited([...found, ...transcriptFlags(input, verdict.value === 1)]).map(storableText);
  return flags.length > 0 ? { ...rest, flags } : rest;
};
