// Turns a request into a run that can start, or refuses it naming the field and the fix.
import {
  ADAPTIVE_TRIALS,
  RUN_LIMITS,
  runRequestSchema,
  type Adaptive,
  type ModelChoice,
  type RunRequest,
  type RunRequestInput,
} from '@/lib/core/api/runs';
import { parseBand } from '@/lib/core/band';
import type { Caller, UserCaller } from '@/lib/core/caller';
import { HubError, parseRequest } from '@/lib/core/errors';
import { EXPLOIT_INSTRUCTION } from '@/lib/core/exploit';
import { formatCount } from '@/lib/core/format';
import { DEFAULT_LIMITS, type Limits, type Manifest } from '@/lib/core/manifest';
import { parseRef, type Visibility } from '@/lib/core/names';
import { specificationFor } from '@/lib/core/parts/user';
import type { Agent, Setup } from '@/lib/core/setup';
import { storableText } from '@/lib/core/text';
import { FIRST_TRIALS } from '@/lib/stats/adaptive';
import { requireUser } from '../access';
import { selectLabelled } from '../judges/labelled';
import { requirePrepared } from '../packages/state';
import { refuse } from '../refusals';
import { resolveVersion, type ResolvedVersion } from '../registry/resolve';
import { findSubset } from '../subsets/find';
import { actingAs } from '../teams/owners';
import { environmentSecrets, launcherSecrets } from '../teams/secret-values';
import { liveWorkers, requireSandbox } from '../work/presence';
import { chooseCast } from './cast';
import { chooseModel, unpricedOf, type ChosenModel, type Credentials } from './credentials';
import { chooseJudges } from './judges';
import { selectTasks, type Selection } from './selection';
import { requireEntrusted } from './withheld';

/** A call's cost has no bound without a bound on its reply. */
export const BUDGETED_MAX_TOKENS = 4096;

export interface PreparedRun {
  owner: UserCaller;
  request: RunRequest & { visibility: Visibility };
  version: ResolvedVersion;
  selection: Selection;
  /** Of each task; for an adaptive run, the most. */
  trials: number;
  rollouts: number;
  adaptive: Adaptive | null;
  setup: Setup;
  standard: boolean;
  credentials: Credentials;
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

export function changedLimits(wanted: Limits, { harness }: Manifest): Limits | undefined {
  const own: Record<string, number | undefined> = { ...DEFAULT_LIMITS, ...harness.limits };
  const changed = Object.entries(wanted).filter(([name, value]) => value !== undefined && value !== own[name]);
  return changed.length > 0 ? Object.fromEntries(changed) : undefined;
}

/** Only what makes a difference, so that equal setups are pooled. */
function promptingOf(
  { system, toolProtocol, exploit }: RunRequest,
  { harness, package: spec }: Manifest,
): Pick<Setup, 'system' | 'toolProtocol' | 'exploit'> {
  const own = system?.replaceAll('\r\n', '\n');
  return {
    system: own === undefined || own.trim() === (harness.system ?? '').trim() ? undefined : storableText(own),
    toolProtocol:
      toolProtocol === 'text' && (harness.tools.length > 0 || spec?.prepared?.tools.length) ? 'text' : undefined,
    exploit: exploit ? EXPLOIT_INSTRUCTION : undefined,
  };
}

function requireSearchable({ exploit, baseline, adaptive }: RunRequest): void {
  if (exploit && baseline) refuse('exploit', 'A baseline reads no instruction.', 'Give a model.');
  if (exploit && adaptive) refuse('exploit', 'An exploit search measures no difficulty.', 'Leave adaptive out.');
}

export function requirePrices(credentials: Credentials): void {
  const whose = unpricedOf(credentials);
  if (!whose) return;
  refuse(
    'budgetUsd',
    `A budget cannot be kept without the ${whose}'s price.`,
    'Give the price, or leave the budget out.',
  );
}

export async function prepareRun(caller: Caller, input: RunRequestInput): Promise<PreparedRun> {
  requireUser(caller, 'run');
  const asked = parseRequest(runRequestSchema, input);
  const request = { ...asked, visibility: asked.visibility ?? (asked.exploit ? 'private' : 'public') };
  requireSearchable(request);
  const owner = await actingAs(caller, request.owner);
  const ref = parseRef(request.environment);
  if (request.subset) ref.version ??= (await findSubset(caller, request.subset)).version.version;
  const version = await requirePrepared(await resolveVersion(caller, ref));
  const { manifest } = version;
  requireRunnable(version);
  requireSandbox(manifest, await liveWorkers());
  await environmentSecrets(version.environment.id, manifest.secrets ?? []);
  const unasked = request.secrets?.find((name) => !manifest.launcherSecrets?.includes(name));
  if (unasked) refuse('secrets', `No task of ${version.ref} asks for ${unasked}.`, 'Leave it out.');
  await launcherSecrets(owner.namespaceId, request.secrets ?? []);

  const selection = await (request.baseline === 'labelled'
    ? selectLabelled(version, request)
    : selectTasks(caller, version, request));
  const trials = Math.max(request.trials ?? (request.adaptive ? ADAPTIVE_TRIALS : 1), ...(selection.trialCounts ?? []));
  const adaptive = request.adaptive ? { band: parseBand(request.adaptive.band), maxTrials: trials } : null;
  if (adaptive && trials <= FIRST_TRIALS) {
    refuse(
      'trials',
      `An adaptive run gives every task ${FIRST_TRIALS} trials to begin with.`,
      'Allow more, or leave trials out.',
    );
  }
  const rollouts = selection.trialCounts?.reduce((sum, count) => sum + count) ?? selection.tasks * trials;
  if (rollouts > RUN_LIMITS.rollouts) {
    const message = `That is ${formatCount(rollouts)} rollouts; a run holds ${formatCount(RUN_LIMITS.rollouts)} at most.`;
    refuse('trials', message, 'Use fewer trials, or a sample.');
  }

  const { agent, chosen } = await chooseAgent(owner, request);
  const choose = (choice: ModelChoice, field: string): Promise<ChosenModel> => chooseModel(owner, choice, field);
  const judges = await chooseJudges(request, manifest.scoring, choose);
  const cast = await chooseCast(request.cast, manifest, agent.kind === 'model', choose);
  const credentials = { agent: chosen?.credential, ...judges.credentials, ...cast.credentials };
  if (request.budgetUsd) requirePrices(credentials);

  const limits = changedLimits(request.limits, manifest);
  const specification = specificationFor(manifest.harness.tools, request.specification);
  const setup = {
    agent,
    limits,
    specification,
    ...judges.setup,
    ...cast.setup,
    ...(agent.kind === 'model' && promptingOf(request, manifest)),
  };
  await requireEntrusted(caller, version, selection.split.name, setup);
  const standard = !limits && !specification && judges.standard && cast.standard;
  return { owner, request, version, selection, trials, rollouts, adaptive, setup, standard, credentials };
}
