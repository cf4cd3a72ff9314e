// Turns a request into a run that can start, or refuses it naming the field and the fix.
import {
  ADAPTIVE_TRIALS,
  RUN_LIMITS,
  runRequestSchema,
  type Adaptive,
  type RunRequest,
  type RunRequestInput,
} from '@/lib/core/api/runs';
import { parseBand } from '@/lib/core/band';
import type { Caller, UserCaller } from '@/lib/core/caller';
import { HubError, parseRequest } from '@/lib/core/errors';
import { formatCount } from '@/lib/core/format';
import { DEFAULT_LIMITS, type Limits, type Manifest } from '@/lib/core/manifest';
import { parseRef } from '@/lib/core/names';
import type { Agent, Setup } from '@/lib/core/setup';
import { FIRST_TRIALS } from '@/lib/stats/adaptive';
import { requireUser, seesTasks } from '../access';
import { verifiedEndpoints } from '../models/endpoints';
import { resolveVersion, type ResolvedVersion } from '../registry/resolve';
import { findSubset } from '../subsets/find';
import { liveWorkers, requireSandbox } from '../work/presence';
import { chooseModel, type ChosenModel, type Credentials } from './credentials';
import { selectTasks, type Selection } from './selection';

/** A call's cost has no bound without a bound on its reply. */
export const BUDGETED_MAX_TOKENS = 4096;

export interface PreparedRun {
  owner: UserCaller;
  request: RunRequest;
  version: ResolvedVersion;
  selection: Selection;
  /** Of each task; for an adaptive run, the most. */
  trials: number;
  adaptive: Adaptive | null;
  setup: Setup;
  standard: boolean;
  credentials: Credentials;
}

function refuse(field: string, message: string, fix: string): never {
  throw HubError.of('invalid_request', [{ field, message, fix }]);
}

function requireRunnable({ ref, yanked, environment }: ResolvedVersion): void {
  if (environment.resultsOnly) {
    throw new HubError('invalid_state', `${ref} holds only imported results, so there is nothing to run.`);
  }
  if (yanked) throw new HubError('version_yanked', `${ref} was yanked. Run another version.`);
}

async function chooseAgent(owner: UserCaller, request: RunRequest): Promise<{ agent: Agent; chosen?: ChosenModel }> {
  const { model, baseline, sampling, budgetUsd } = request;
  if (baseline && (model ?? request.baseUrl)) refuse('baseline', 'A run has one agent.', 'Give a model or a baseline.');
  if (baseline) return { agent: { kind: 'baseline', baseline } };
  if (!model) refuse('model', 'A run needs an agent.', 'Give a model, or the baseline "reference" or "nothing".');
  const chosen = await chooseModel(owner, { ...request, model }, 'model');
  const bounded = budgetUsd ? { ...sampling, maxTokens: sampling.maxTokens ?? BUDGETED_MAX_TOKENS } : sampling;
  return { agent: { kind: 'model', ...chosen.endpoint, sampling: bounded }, chosen };
}

function judgeModels({ scoring }: Manifest): string[] {
  return scoring.rubric.flatMap((spec) => (spec.type === 'judge' ? [spec.model] : []));
}

async function chooseJudge(
  owner: UserCaller,
  { judge }: RunRequest,
  manifest: Manifest,
): Promise<ChosenModel | undefined> {
  const [wanted] = judgeModels(manifest);
  if (wanted && !judge) refuse('judge', `This environment is graded by ${wanted}.`, 'Say where to call that model.');
  if (judge && !wanted) refuse('judge', 'This environment has no judge in its rubric.', 'Leave the judge out.');
  return judge && chooseModel(owner, judge, 'judge.model');
}

function changedLimits(wanted: Limits, { harness }: Manifest): Limits | undefined {
  const own: Record<string, number | undefined> = { ...DEFAULT_LIMITS, ...harness.limits };
  const changed = Object.entries(wanted).filter(([name, value]) => value !== undefined && value !== own[name]);
  return changed.length > 0 ? Object.fromEntries(changed) : undefined;
}

export function requirePrices(credentials: Credentials): void {
  const unpriced = Object.entries(credentials).find(([, credential]) => credential?.price === null)?.[0];
  if (!unpriced) return;
  const whose = unpriced === 'judge' ? "the judge's" : "the model's";
  refuse('budgetUsd', `A budget cannot be kept without ${whose} price.`, 'Give the price, or leave the budget out.');
}

/** For a hidden split, run by someone who may not read it. */
export async function requireApproved(split: string, { agent, judge }: Setup): Promise<void> {
  const approved = await verifiedEndpoints();
  const stray = [agent.kind === 'model' ? agent : undefined, judge].find((used) => used && !approved.has(used.baseUrl));
  if (!stray) return;
  throw new HubError(
    'hidden_split',
    `The split ${split} is hidden, so it is sent only to endpoints that this hub's admin has verified. ` +
      `${stray.baseUrl} is not one. Use a verified endpoint, or ask the environment's owner to run it.`,
  );
}

export async function prepareRun(caller: Caller, input: RunRequestInput): Promise<PreparedRun> {
  const owner = requireUser(caller, 'run');
  const request = parseRequest(runRequestSchema, input);
  const ref = parseRef(request.environment);
  if (request.subset) ref.version ??= (await findSubset(caller, request.subset)).version.version;
  const version = await resolveVersion(caller, ref);
  const { manifest } = version;
  requireRunnable(version);
  requireSandbox(manifest, await liveWorkers());

  const selection = await selectTasks(caller, version, request);
  const trials = request.trials ?? (request.adaptive ? ADAPTIVE_TRIALS : 1);
  const adaptive = request.adaptive ? { band: parseBand(request.adaptive.band), maxTrials: trials } : null;
  if (adaptive && trials <= FIRST_TRIALS) {
    refuse(
      'trials',
      `An adaptive run gives every task ${FIRST_TRIALS} trials to begin with.`,
      'Allow more, or leave trials out.',
    );
  }
  const rollouts = selection.tasks * trials;
  if (rollouts > RUN_LIMITS.rollouts) {
    const message = `That is ${formatCount(rollouts)} rollouts; a run holds ${formatCount(RUN_LIMITS.rollouts)} at most.`;
    refuse('trials', message, 'Use fewer trials, or a sample.');
  }

  const { agent, chosen } = await chooseAgent(owner, request);
  const judge = await chooseJudge(owner, request, manifest);
  const credentials = { agent: chosen?.credential, judge: judge?.credential };
  if (request.budgetUsd) requirePrices(credentials);

  const limits = changedLimits(request.limits, manifest);
  const setup = { agent, limits, judge: judge?.endpoint };
  if (!seesTasks(caller, version.environment, selection.split)) await requireApproved(selection.split.name, setup);
  const standard = !limits && judgeModels(manifest).every((model) => model === judge?.endpoint.model);
  return { owner, request, version, selection, trials, adaptive, setup, standard, credentials };
}
