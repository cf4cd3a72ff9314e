// What an import would do, worked out without writing. A dry run reports it, and a real one then carries it out.
import { createHash } from 'node:crypto';
import type { ImportedModel, ImportQuery } from '@/lib/core/api/uploads';
import type { UserCaller } from '@/lib/core/caller';
import { HubError, type Problem } from '@/lib/core/errors';
import type { TaskTally } from '@/lib/core/figures';
import { formatCount, formatPercent, formatReward, plural } from '@/lib/core/format';
import { formatRef, newId, type Ref } from '@/lib/core/names';
import { reaches } from '@/lib/core/outcome';
import type { Setup } from '@/lib/core/setup';
import type { Claim } from '@/lib/formats/results/result';
import type { FileModel, Survey, Trial } from '@/lib/formats/results/survey';
import { db } from '@/lib/infra/db';
import { estimate } from '@/lib/stats/estimate';
import { setupHash } from '../runs/setup-hash';
import { ownerFor, type Owner } from '../teams/owners';
import { matchTasks, natural, type Matching, type SplitTask } from './matching';
import { nextVersion } from './results-only';
import { findTarget, type Target } from './target';

export interface PlannedRun {
  id: string;
  setup: Setup;
  fingerprint: string;
  /** By position, each with its trials in order. */
  tasks: { task: SplitTask; trials: Trial[] }[];
  summary: ImportedModel;
}

export interface Plan {
  /** Of the runs. */
  owner: Owner;
  target: Target;
  added: Matching['added'];
  /** The version that the runs will be on. */
  version: string;
  pass: number;
  /** Best first. */
  runs: PlannedRun[];
  warnings: Problem[];
}

function passThreshold({ version }: Target, survey: Survey, query: ImportQuery, warnings: Problem[]): number {
  if (!version) return query.pass ?? survey.pass ?? 1;
  const { pass } = version.manifest.scoring;
  const message = `${version.ref} passes a reward of ${pass} or more, and a version never changes.`;
  if (query.pass !== undefined && query.pass !== pass) {
    throw HubError.of('invalid_request', [{ field: 'pass', message, fix: 'Leave the threshold out.' }]);
  }
  if (survey.pass !== undefined && survey.pass !== pass) {
    warnings.push({ message: `${message} The file's own threshold, ${survey.pass}, is not used.` });
  }
  return pass;
}

function tallyOf({ task, trials }: PlannedRun['tasks'][number], pass: number): TaskTally {
  const rewards = trials.flatMap(({ reward }) => reward ?? []);
  return {
    planned: trials.length,
    scored: rewards.length,
    passed: rewards.filter((reward) => reaches(reward, pass)).length,
    rewardSum: rewards.reduce((sum, reward) => sum + reward, 0),
    group: task.group,
  };
}

/** A claim stands if any usual way to average the rows gives it: by task or pooled, as a share or a percentage. */
function bearsOut({ value, tolerance, of }: Claim, rewards: (number | null)[], rates: (number | null)[]): boolean {
  const near = (figure: number | null): boolean => figure !== null && Math.abs(figure - value) <= tolerance;
  if (of === 'reward') return rewards.some(near);
  const percent = (figure: number | null): boolean =>
    figure !== null && value > 1 && Number((figure * 100).toFixed(String(value).split('.')[1]?.length ?? 0)) === value;
  return [...rewards, ...rates].some((figure) => near(figure) || percent(figure));
}

function summarize({ name, claim }: FileModel, tallies: TaskTally[]): ImportedModel {
  const sum = (key: Exclude<keyof TaskTally, 'group'>): number => tallies.reduce((total, one) => total + one[key], 0);
  const [total, scored, passed] = [sum('planned'), sum('scored'), sum('passed')];
  const { passRate, meanReward, standardError, interval } = estimate(tallies);
  const trials = tallies.reduce(
    ({ min, max }, { planned }) => ({ min: Math.min(min, planned), max: Math.max(max, planned) }),
    { min: Infinity, max: 0 },
  );
  return {
    model: name,
    tasks: tallies.length,
    trials,
    rollouts: { total, scored, errored: total - scored, passed },
    passRate,
    meanReward,
    standardError,
    interval,
    claimed: claim?.value ?? null,
    disagrees: claim ? !bearsOut(claim, [meanReward, sum('rewardSum') / scored], [passRate, passed / scored]) : false,
    existingRun: null,
  };
}

/** The same whatever the order of the rows, the file's name or its format. */
function fingerprintOf(
  owner: Owner,
  target: Target,
  model: string,
  tasks: PlannedRun['tasks'],
  versionId = target.version?.id,
): string {
  // A results-only environment's runs follow it from version to version.
  const published = target.version?.environment.resultsOnly === false ? versionId : null;
  const hash = createHash('sha256');
  hash.update(JSON.stringify([owner.id, target.namespaceId, target.name, published, target.split.name, model]));
  for (const { task, trials } of tasks) hash.update(JSON.stringify([task.key, trials.map((one) => one.hash).sort()]));
  return hash.digest('hex');
}

function byLabel(a: Trial, b: Trial): number {
  return natural(a.label ?? '', b.label ?? '') || a.index - b.index;
}

/** Whether the run's rows are those of an upload to another version, whose tasks may have stood in another order. */
async function wasUploadedAs({ owner, target }: Plan, { summary, tasks }: PlannedRun, runId: string): Promise<boolean> {
  const first = await db().upload.findUnique({ where: { runId }, include: { run: { select: { versionId: true } } } });
  if (!first) return false;
  const { versionId } = first.run;
  const keys = await db().versionTask.findMany({
    where: { versionId, split: target.split.name },
    select: { key: true },
    orderBy: { position: 'asc' },
  });
  const byKey = new Map(tasks.map((one) => [one.task.key, one]));
  const ordered = keys.flatMap(({ key }) => byKey.get(key) ?? []);
  return (
    ordered.length === tasks.length &&
    first.fingerprint === fingerprintOf(owner, target, summary.model, ordered, versionId)
  );
}

/** Marks the runs that exist already, and says where a new one joins others. */
async function findExisting(plan: Plan, query: ImportQuery): Promise<void> {
  const { target, runs, warnings } = plan;
  if (!target.version) return;
  const earlier = await db().run.findMany({
    where: {
      version: { environmentId: target.version.environment.id },
      split: target.split.name,
      setupHash: { in: runs.map(({ setup }) => setupHash(setup)) },
    },
    select: {
      id: true,
      model: true,
      versionId: true,
      rootRunId: true,
      visibility: true,
      upload: { select: { fingerprint: true } },
    },
  });
  for (const run of runs) {
    const { model } = run.summary;
    let same = earlier.find(({ upload }) => upload?.fingerprint === run.fingerprint);
    const others = earlier.filter((one) => one.model === model && one.versionId === target.version?.id);
    for (const copy of others)
      if (!same && copy.rootRunId && (await wasUploadedAs(plan, run, copy.rootRunId))) same = copy;
    if (same) {
      run.id = run.summary.existingRun = same.id;
      if (same.visibility !== query.visibility) {
        warnings.push({
          message: `The rows of ${model} are already in the run ${same.id}, which stays ${same.visibility}.`,
        });
      }
    } else if (others.length > 0) {
      const message = `You have ${plural(others.length, 'other upload')} of ${model} here, and the board pools complete ones.`;
      warnings.push({ message, fix: 'If this file repeats their rows, delete them.' });
    }
  }
}

/** Signs that the rewards were not made for this threshold. */
function thresholdNotices({ target, runs, pass }: Plan): Problem[] {
  let [highest, disputed] = [-Infinity, 0];
  for (const { trials } of runs.flatMap(({ tasks }) => tasks)) {
    for (const { reward, verdict } of trials) {
      if (reward === null) continue;
      highest = Math.max(highest, reward);
      if (verdict === !reaches(reward, pass)) disputed++;
    }
  }
  const messages = [
    pass <= 1 && highest > 1 && `Some rewards are above 1, and any of ${pass} or more passes.`,
    highest > 0 &&
      !reaches(highest, pass) &&
      `No trial passes: the highest reward is ${highest}, and the threshold is ${pass}.`,
    disputed > 0 &&
      `For ${plural(disputed, 'trial')} the file's own verdict differs from the hub's, which passes a reward of ${pass} or more.`,
  ];
  const fix = target.version
    ? 'Check the scale of the rewards, and which column gives them.'
    : 'If that is wrong, set the pass threshold of a new environment (--pass in the CLI).';
  return messages.flatMap((message) => (message ? [{ message, fix }] : []));
}

function noticesOf({ target, added, runs }: Plan): Problem[] {
  const models = runs.map(({ summary }) => summary);
  const tasks = target.split.tasks + added.size;
  const errored = models.reduce((sum, { rollouts }) => sum + rollouts.errored, 0);
  const partial = models.filter((model) => model.tasks < tasks).length;
  const messages = [
    ...models.map(
      ({ model, disagrees, claimed, passRate, meanReward }) =>
        disagrees &&
        `The score claimed for ${model} is ${claimed}, but its rows give a pass rate of ${formatPercent(passRate)} and a mean reward of ${meanReward === null ? 'nothing' : formatReward(meanReward)}.`,
    ),
    errored > 0 &&
      `${plural(errored, 'trial has', 'trials have')} no reward. That is an error, not a zero, and a run with errors does not rank.`,
    partial > 0 &&
      `${plural(partial, 'model lacks', 'models lack')} results for some of the ${plural(tasks, 'task')}, and will be listed but not ranked.`,
    added.size > 0 &&
      target.split.tasks > 0 &&
      `The split grows from ${formatCount(target.split.tasks)} to ${plural(tasks, 'task')}. Earlier runs stay on the board, unranked since they lack the new ones; deleting this upload undoes that.`,
  ];
  return messages.flatMap((message) => (message ? [{ message }] : []));
}

export async function planImport(user: UserCaller, ref: Ref, query: ImportQuery, survey: Survey): Promise<Plan> {
  const target = await findTarget(user, ref, query);
  const owner = await ownerFor(user, query.owner, 'run');
  const warnings: Problem[] = [];
  const pass = passThreshold(target, survey, query, warnings);
  const { places, added } = await matchTasks(target, survey.tasks, (problem) => warnings.push(problem));

  const runs = survey.models.map((model): PlannedRun => {
    const tasks = [...model.tasks]
      .flatMap(([fileTask, trials]) => {
        const task = places.get(fileTask);
        return task ? [{ task, trials: trials.toSorted(byLabel) }] : [];
      })
      .sort((a, b) => a.task.position - b.task.position);
    return {
      id: newId(),
      setup: { agent: { kind: 'upload', model: model.name, uploader: owner.name } },
      fingerprint: fingerprintOf(owner, target, model.name, tasks),
      tasks,
      summary: summarize(
        model,
        tasks.map((task) => tallyOf(task, pass)),
      ),
    };
  });
  if (runs.every(({ summary }) => summary.rollouts.scored === 0)) {
    const fix = 'Check which column or scorer gives it.';
    throw HubError.of('invalid_results', [{ file: query.fileName, message: 'No row has a reward.', fix }]);
  }
  runs.sort(({ summary: a }, { summary: b }) => (b.passRate ?? -1) - (a.passRate ?? -1) || natural(a.model, b.model));

  const version = target.version && added.size === 0 ? target.version.version : await nextVersion(target);
  const plan = { owner, target, added, version, pass, runs, warnings };
  warnings.push(...noticesOf(plan), ...thresholdNotices(plan));
  await findExisting(plan, query);
  return plan;
}

export function plannedRef({ target: { owner, name }, version }: Plan): string {
  return formatRef({ owner, name, version });
}
