// jobs: curricula for trainers.
import { InvalidArgumentError, Option, type Command } from 'commander';
import * as api from '@/lib/core/api/training-jobs';
import { bandRange } from '@/lib/core/band-text';
import { meanText, sourceTitle, STANDING_LABELS, standingSchema, totalsOf } from '@/lib/core/curriculum';
import { HubError } from '@/lib/core/errors';
import { formatCount, formatPercent, formatReward, plural } from '@/lib/core/format';
import { stringifyJson } from '@/lib/core/json';
import { call } from '../client';
import { readCredentials } from '../credentials';
import { integerOption, numberOption, visibilityOf, withVisibility, type VisibilityOptions } from '../options';
import { print, table, wantsJson } from '../output';
import { allPages } from '../pages';
import { BAND_HELP } from './bands-options';

type Source = api.JobRequestInput['sources'][number];

const SOURCE_HELP = 'owner/name[@version], then any of ,split=NAME ,held-out=NAME ,levels=1:3 ,weight=2 ,pass=0.8';

const SOURCE_FIELDS = new Map<string, (value: string) => Partial<Source>>([
  ['split', (split) => ({ split })],
  ['held-out', (heldOut) => ({ heldOut: heldOut || null })],
  ['weight', (value) => ({ weight: numberOption(value) })],
  ['pass', (value) => ({ pass: numberOption(value) })],
  [
    'levels',
    (value) => {
      const [, lowest, highest = lowest] = /^(\d+)(?::(\d+))?$/.exec(value) ?? [];
      if (!lowest) throw new InvalidArgumentError('Write levels as 2, or as 1:3.');
      return { levels: [Number(lowest), Number(highest)] };
    },
  ],
]);

export function sourceArgument(text: string, earlier: Source[] = []): Source[] {
  const [environment = '', ...settings] = text.split(',');
  const source: Source = { environment };
  for (const setting of settings) {
    const [, name = '', value = ''] = /^([^=]*)=(.*)$/.exec(setting) ?? [];
    const read = SOURCE_FIELDS.get(name);
    if (!read) throw new InvalidArgumentError(`"${setting}" is no setting. Write ${SOURCE_HELP}.`);
    Object.assign(source, read(value));
  }
  return [...earlier, source];
}

function describeJob({ id, name, owner, visibility, step, settings, sources }: api.TrainingJob): string {
  const facts = [
    ['Name', `${name}, by ${owner} (${visibility})`],
    ['Band', bandRange(settings.band)],
    ['Step', formatCount(step)],
    ['Page', `${readCredentials().url}/training-jobs/${id}`],
  ];
  const rows = sources.map((source, number) => [
    `${number} ${sourceTitle(source)}`,
    source.heldOut ?? '–',
    String(source.weight),
    String(source.levels?.level ?? '–'),
    `${formatCount(source.reported)} of ${formatCount(source.served)}`,
    formatPercent(totalsOf([source]).usefulShare),
  ]);
  return `${table(['Job', id], facts)}\n\n${table(['SOURCE', 'HELD OUT', 'WEIGHT', 'LEVEL', 'REPORTED', 'USEFUL'], rows)}`;
}

function evalTable(evals: api.Checkpoint[]): string {
  const rows = evals.map(({ step, run, reward, change }) => [
    formatCount(step),
    run.id,
    `${run.environment} ${run.split}`,
    meanText(reward),
    change ? meanText(change, true) : '–',
    `${formatCount(run.rollouts.scored)} of ${formatCount(run.rollouts.total)}`,
  ]);
  return table(['STEP', 'RUN', 'HELD OUT', 'REWARD (95%)', 'CHANGE (95%)', 'SCORED'], rows);
}

function describeProgress({ points, evals }: api.JobProgress): string {
  const rows = points.map(({ step, groups, meanReward, passRate, usefulShare, level }) => [
    formatCount(step),
    formatCount(groups),
    meanReward === null ? '–' : formatReward(meanReward),
    formatPercent(passRate),
    formatPercent(usefulShare),
    level?.toFixed(1) ?? '–',
  ]);
  const steps = table(['STEP', 'GROUPS', 'REWARD', 'PASS RATE', 'USEFUL', 'LEVEL'], rows);
  return [rows.length > 0 ? steps : 'Nothing has been reported.', ...(evals.length > 0 ? [evalTable(evals)] : [])].join(
    '\n\n',
  );
}

type CreateOptions = Omit<api.JobRequestInput, 'name' | 'sources' | 'visibility'> & { public?: true };

async function create(name: string, sources: Source[], options: CreateOptions, command: Command): Promise<void> {
  const { public: open, ...settings } = options;
  const body = { ...settings, name, sources, visibility: open && ('public' as const) };
  print(command, await call(api.createTrainingJob, { body }), describeJob);
}

async function list(environment: string | undefined, { owner }: { owner?: string }, command: Command): Promise<void> {
  const reply = await allPages('jobs', (page) =>
    call(api.listTrainingJobs, { query: { environment, owner, ...page } }),
  );
  const rows = reply.jobs.map((job) => [
    job.id,
    job.name,
    job.owner,
    formatCount(job.step),
    formatPercent(totalsOf(job.sources).usefulShare),
    job.sources.map(sourceTitle).join(', '),
  ]);
  print(command, reply, () =>
    rows.length > 0
      ? table(['ID', 'NAME', 'OWNER', 'STEP', 'USEFUL', 'SOURCES'], rows)
      : 'No training jobs. `envhub jobs create NAME owner/name` starts one.',
  );
}

async function report(id: string, file: string, _options: object, command: Command): Promise<void> {
  const { readReports } = await import('../reports');
  const groups = await readReports(file);
  const total = { recorded: 0, repeated: 0, conflicts: [] as string[] };
  for (let from = 0; from < groups.length; from += api.JOB_LIMITS.groups) {
    const body = { groups: groups.slice(from, from + api.JOB_LIMITS.groups) };
    const reply = await call(api.reportTrainingRewards, { params: { id }, body });
    total.recorded += reply.recorded;
    total.repeated += reply.repeated;
    total.conflicts.push(...reply.conflicts);
  }
  print(command, total, ({ recorded, repeated, conflicts }) =>
    [
      `Recorded ${plural(recorded, 'group')}.`,
      ...(repeated > 0 ? [`${formatCount(repeated)} had been reported already.`] : []),
      ...(conflicts.length > 0 ? [`These keep the other rewards of their first report: ${conflicts.join(', ')}`] : []),
    ].join(' '),
  );
  if (total.conflicts.length > 0) process.exitCode = 1;
}

async function tasks(
  id: string,
  { source, standing }: { source?: number; standing?: string },
  command: Command,
): Promise<void> {
  const reply = await allPages('tasks', (page) =>
    call(api.listTrainingTasks, { params: { id }, query: { source, standing, ...page } }),
  );
  const rows = reply.tasks.map((task) => [
    task.id,
    task.quarantined ? 'Quarantined' : STANDING_LABELS[task.standing],
    formatPercent(task.passRate),
    `${task.passed} of ${task.scored}`,
  ]);
  print(command, reply, () => table(['TASK', 'STANDING', 'RECENT PASS RATE', 'PASSED'], rows));
}

async function tieEval(
  id: string,
  run: string,
  { step, remove }: { step?: number; remove?: true },
  command: Command,
): Promise<void> {
  const params = { id, run };
  if (remove && step === undefined) {
    print(command, await call(api.removeCheckpointEval, { params }), ({ removed }) => `Removed ${removed}.`);
  } else if (!remove && step !== undefined) {
    print(command, await call(api.addCheckpointEval, { params, body: { step } }), (added) => evalTable([added]));
  } else {
    throw new HubError('invalid_request', 'Give either --step or --remove.');
  }
}

export function addTrainingJobCommands(program: Command): void {
  const jobs = program.command('jobs').description('serve a trainer the tasks that it learns most from');
  const ofJob = (name: string, description: string): Command =>
    jobs.command(name).description(description).argument('<job>', 'its id');
  jobs
    .command('create')
    .description('start a training job')
    .argument('<name>', 'what to call it')
    .argument('<source...>', SOURCE_HELP, sourceArgument)
    .option('--band <band>', BAND_HELP)
    .option('--seed <n>', 'decides the order of tasks (default: 0)', integerOption)
    .option('--explore <share>', 'of a draw, kept for new tasks (default: 0.25)', numberOption)
    .option('--retest <share>', 'of a draw, for retired tasks and lower levels (default: 0.1)', numberOption)
    .option('--retest-after <steps>', 'before a retired task is tried again (default: 20)', integerOption)
    .option('--owner <team>', 'start it for a team that you maintain')
    .option('--public', 'show it to everyone who sees its environments')
    .action(create);
  jobs
    .command('list', { isDefault: true })
    .description('list training jobs')
    .argument('[ref]', 'only those that draw from this environment')
    .option('--owner <name>', 'only those of this user or team')
    .action(list);
  ofJob('show', 'describe a training job').action(async (id: string, _options: object, command: Command) => {
    print(command, await call(api.getTrainingJob, { params: { id } }), describeJob);
  });
  ofJob('draw', "draw a step's groups, as JSON lines")
    .requiredOption('--count <n>', 'how many', integerOption)
    .option('--step <n>', 'the same step and part give the same groups (default: the next)', integerOption)
    .option('--part <n>', 'tells apart the draws of one step (default: 0)', integerOption)
    .action(async (id: string, body: { count: number; step?: number; part?: number }, command: Command) => {
      const draw = await call(api.drawTrainingTasks, { params: { id }, body });
      if (wantsJson(command)) print(command, draw, () => '');
      else process.stdout.write(draw.groups.map((group) => `${stringifyJson(group)}\n`).join(''));
    });
  ofJob('report', 'report the rewards of groups')
    .argument('<file>', "rows of a group's id and its rewards, or - for standard input")
    .action(report);
  ofJob('progress', 'show reward, difficulty and useful groups over steps, and the evals').action(
    async (id: string, _options: object, command: Command) => {
      print(command, await call(api.getTrainingProgress, { params: { id } }), describeProgress);
    },
  );
  ofJob('tasks', "list a source's tasks with their pass rates")
    .option('--source <n>', 'from 0 (default: 0)', integerOption)
    .addOption(new Option('--standing <name>', 'only these').choices(standingSchema.options))
    .action(tasks);
  ofJob('eval', 'tie a run on the held-out split to a step')
    .argument('<run>', "a run's or an upload's id")
    .option('--step <n>', 'of the checkpoint; 0 is before training', integerOption)
    .option('--remove', 'untie it')
    .action(tieEval);
  withVisibility(ofJob('edit', 'rename a training job, or change who sees it'), 'everyone who sees its environments')
    .option('--name <name>', 'its new name')
    .action(async (id: string, options: VisibilityOptions & { name?: string }, command: Command) => {
      const body = { name: options.name, visibility: visibilityOf(options) };
      print(command, await call(api.updateTrainingJob, { params: { id }, body }), describeJob);
    });
  ofJob('delete', 'delete a training job').action(async (id: string, _options: object, command: Command) => {
    print(command, await call(api.deleteTrainingJob, { params: { id } }), ({ deleted }) => `Deleted ${deleted}.`);
  });
}
