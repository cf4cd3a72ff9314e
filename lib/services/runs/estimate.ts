// What a run would come to, before it starts. The estimate says what it rests on.
import type { RunEstimate, RunRequestInput } from '@/lib/core/api/runs';
import type { Caller } from '@/lib/core/caller';
import { formatCount, formatUsd, plural } from '@/lib/core/format';
import { uncachedCost, type Price } from '@/lib/core/model';
import { promptText } from '@/lib/core/task';
import { harnessFor } from '@/lib/engine/harness/for-setup';
import { db } from '@/lib/infra/db';
import { maintains, visibleRuns } from '../access';
import { storedTask } from '../registry/definition';
import { figuresOf } from './figures';
import { BUDGETED_MAX_TOKENS, prepareRun, type PreparedRun } from './prepare';

const BYTES_PER_TOKEN = 4;
const ASSUMED_OUTPUT_TOKENS = 500;
const SIZED_TASKS = 200;

interface PerRollout {
  inputTokens: number;
  outputTokens: number;
  basis: string;
}

async function fromEarlierRun(caller: Caller, { version, setup }: PreparedRun): Promise<PerRollout | null> {
  if (setup.agent.kind !== 'model') return null;
  const run = await db().run.findFirst({
    where: {
      ...visibleRuns(caller),
      versionId: version.id,
      model: setup.agent.model,
      origin: 'hosted',
      status: 'completed',
    },
    orderBy: { createdAt: 'desc' },
  });
  const figures = run && (await figuresOf(run));
  if (!figures || figures.rollouts.scored === 0 || figures.tokens.input === 0) return null;
  const { tokens, rollouts } = figures;
  return {
    inputTokens: tokens.input / rollouts.scored,
    outputTokens: tokens.output / rollouts.scored,
    basis: `The tokens of this model's last run here (${plural(rollouts.scored, 'rollout')}).`,
  };
}

async function fromPromptSizes({ version, selection, request, setup }: PreparedRun): Promise<PerRollout> {
  const rows = await db().versionTask.findMany({
    where: { versionId: version.id, split: selection.split.name, position: { lt: SIZED_TASKS } },
    select: { key: true, task: { select: { data: true } } },
  });
  const sizes = rows.map(({ key, task }) => Buffer.byteLength(promptText(storedTask(key, task.data).prompt)));
  const { tools, system = '' } = harnessFor(version.manifest, { ...setup, instruction: setup.exploit });
  const bytes = Buffer.byteLength(system) + sizes.reduce((sum, size) => sum + size, 0) / sizes.length;
  const outputTokens = Math.min(request.sampling.maxTokens ?? Infinity, ASSUMED_OUTPUT_TOKENS);
  const more = tools.length > 0 ? ' Tool use takes many replies, so expect several times this.' : '';
  return {
    inputTokens: bytes / BYTES_PER_TOKEN,
    outputTokens,
    basis: `A guess: the prompts' length, and one reply of ${formatCount(outputTokens)} tokens each.${more}`,
  };
}

async function costEstimate(
  caller: Caller,
  run: PreparedRun,
  price: Price | null | undefined,
): Promise<Pick<RunEstimate, 'costUsd' | 'basis'>> {
  if (price === null) return { costUsd: null, basis: 'The model has no price. Give one to see and cap the cost.' };
  if (!price && run.setup.judge)
    return { costUsd: null, basis: 'Only the judge is called, and its cost is not estimated.' };
  if (!price && run.setup.cast)
    return { costUsd: null, basis: 'Only the cast is called, and its cost is not estimated.' };
  if (!price) return { costUsd: 0, basis: 'A baseline calls no model.' };
  const { basis, ...tokens } = (await fromEarlierRun(caller, run)) ?? (await fromPromptSizes(run));
  return { costUsd: uncachedCost(tokens, price) * run.selection.tasks * run.trials, basis };
}

function searchNotes(caller: Caller, { owner, request, version }: PreparedRun): string[] {
  const { namespaceId } = version.environment;
  const apart = request.visibility === 'private' && owner.namespaceId !== namespaceId;
  const unseen = maintains(caller, namespaceId)
    ? `Other maintainers will not see them while the run is private to ${owner.name}.`
    : "The environment's maintainers will not see them until you make the run public.";
  return [
    'An exploit search never ranks. Rollouts that earn any reward go to the review queue.',
    ...(apart ? [unseen] : []),
  ];
}

export async function estimateRun(caller: Caller, input: RunRequestInput): Promise<RunEstimate> {
  const run = await prepareRun(caller, input);
  const { request, selection, setup, standard } = run;
  const cost = await costEstimate(caller, run, run.credentials.agent?.price);
  const hosted = setup.agent.kind === 'model';
  const { budgetUsd } = request;

  const unranked = setup.exploit
    ? searchNotes(caller, run)
    : [
        !hosted && 'A baseline is shown on the leaderboard, but takes no rank.',
        selection.kind !== 'all' && `A run of a ${selection.kind} does not rank; only the whole split does.`,
        !!run.adaptive &&
          'An adaptive run does not rank. These figures are the most that it can take; most tasks stop early.',
        !standard && "A run with other limits, or another judge or user, than the version's own does not rank.",
        request.visibility === 'private' && 'A private run stays off the leaderboard.',
      ].filter((note) => note !== false);
  const others = [
    hosted &&
      !!budgetUsd &&
      !request.sampling.maxTokens &&
      `A budget caps each reply at ${formatCount(BUDGETED_MAX_TOKENS)} tokens, unless you set another maximum.`,
    !!budgetUsd &&
      (cost.costUsd ?? 0) > budgetUsd &&
      `It will probably pause at its budget of ${formatUsd(budgetUsd)}.`,
    hosted && !!setup.judge && "The judge's calls are not priced apart, so the cost may be higher.",
    !!setup.cast && 'The calls of the cast are not priced apart, so the cost may be higher.',
  ].filter((note) => note !== false);

  return {
    environment: run.version.ref,
    split: selection.split.name,
    tasks: selection.tasks,
    rollouts: run.rollouts,
    ...cost,
    ranks: unranked.length === 0,
    notes: [...unranked, ...others],
  };
}
