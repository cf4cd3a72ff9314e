// list, info, versions and tasks. Each follows its list to the last page.
import { Option, type Command } from 'commander';
import type { QueryOf } from '@/lib/core/api/operation';
import * as api from '@/lib/core/api/registry';
import {
  type Environment,
  type EnvironmentSummary,
  taskSortSchema,
  type TaskFilter,
  type TaskPage,
} from '@/lib/core/api/registry';
import { leftOutText, summaryText } from '@/lib/core/audit-status';
import { bandRange, sourceTitle } from '@/lib/core/band-text';
import { formatCount, formatInterval, formatPercent, plural } from '@/lib/core/format';
import { describePart } from '@/lib/core/harness-text';
import { jsonText } from '@/lib/core/json';
import { parseRef, type Ref } from '@/lib/core/names';
import { packageFacts } from '@/lib/core/package-text';
import { describeScorer } from '@/lib/core/scoring-text';
import { promptText } from '@/lib/core/task';
import { excerpt } from '@/lib/core/text';
import { ENVIRONMENT, REF } from '../arguments';
import { call } from '../client';
import { day, print, table } from '../output';
import { allPages } from '../pages';
import { BAND_HELP, withSourceOptions } from './bands-options';

function bestText({ best }: EnvironmentSummary): string {
  return best
    ? `${formatPercent(best.passRate)} ${best.model}${best.origin === 'verified' ? '' : ' (custom endpoint)'}`
    : '–';
}

export function environmentTable(environments: EnvironmentSummary[]): string {
  const rows = environments.map((one) => [
    one.ref,
    formatCount(one.taskCount),
    ...(one.inBand ? [`${formatCount(one.inBand.tasks)} in ${one.inBand.split}`] : []),
    one.takedown ? 'taken down' : one.yanked ? 'yanked' : one.visibility,
    one.audit ? summaryText(one.audit) : '–',
    ...[one.stars, one.pulls, one.runs].map(formatCount),
    bestText(one),
    excerpt(one.description, 60),
  ]);
  const banded = environments.some(({ inBand }) => inBand) ? ['IN BAND'] : [];
  return table(
    ['ENVIRONMENT', 'TASKS', ...banded, 'ACCESS', 'AUDIT', 'STARS', 'PULLS', 'RUNS', 'BEST', 'DESCRIPTION'],
    rows,
  );
}

type ListOptions = Partial<Omit<QueryOf<typeof api.listEnvironments>, 'q' | 'cursor' | 'limit'>>;

async function list(words: string[], options: ListOptions, command: Command): Promise<void> {
  const q = words.join(' ') || undefined;
  const all = await allPages('environments', (page) =>
    call(api.listEnvironments, { query: { ...options, q, ...page } }),
  );
  print(command, all, ({ environments }) =>
    environments.length > 0 ? environmentTable(environments) : 'No environment matches. `envhub init` starts one.',
  );
}

function describeEnvironment(environment: Environment): string {
  const { ref, description, splits, tools, manifest, yanked, yankReason, stars, pulls, runs, forks } = environment;
  const facts = [
    ...(yanked ? [['Yanked', yankReason ?? 'no reason given']] : []),
    ['Taken down', environment.takedown ? environment.takedown.reason || 'no reason given' : ''],
    ['Forked from', environment.forkedFrom ?? ''],
    ['Visibility', environment.visibility],
    ['Published', day(environment.publishedAt)],
    ['Latest', environment.latestVersion ?? 'none'],
    ['Tags', environment.tags.join(', ')],
    ['License', environment.license ?? ''],
    ...splits.map(({ name, hidden, tasks }) => [
      'Split',
      `${name}: ${plural(tasks, 'task')}${hidden ? ', hidden' : ''}`,
    ]),
    ...(manifest.package
      ? packageFacts(manifest.package)
      : [['Harness', tools.length > 0 ? `tools: ${tools.join(', ')}` : 'single turn']]),
    ...manifest.harness.tools.map((part) => ['Part', `${part.type}: ${describePart(part)}`]),
    ...manifest.scoring.rubric.map((scorer) => ['Scorer', `${scorer.name}: ${describeScorer(scorer)}`]),
    ['Audit', environment.audit ? summaryText(environment.audit) : ''],
    ['Best', bestText(environment)],
    ['Use', [plural(stars, 'star'), plural(pulls, 'pull'), plural(runs, 'run'), plural(forks, 'fork')].join(', ')],
  ].filter(([, value]) => value);
  return [ref, description || [], '', table(['Digest', environment.digest], facts)].flat().join('\n');
}

async function info(text: string, _options: object, command: Command): Promise<void> {
  const { version, ...params } = parseRef(text);
  print(command, await call(api.getEnvironment, { params, query: { version } }), describeEnvironment);
}

async function versions(text: string, _options: object, command: Command): Promise<void> {
  const { owner, name } = parseRef(text);
  const { versions: all } = await allPages('versions', (query) =>
    call(api.listVersions, { params: { owner, name }, query }),
  );
  const rows = all.map((one) => [
    one.version,
    day(one.publishedAt),
    formatCount(one.taskCount),
    one.digest.slice(0, 'sha256:'.length + 12),
    one.yanked ? ['yanked', one.yankReason ?? []].flat().join(': ') : one.latest ? 'latest' : '',
  ]);
  print(command, { versions: all, nextCursor: null }, () =>
    table(['VERSION', 'PUBLISHED', 'TASKS', 'DIGEST', ''], rows),
  );
}

async function allTasks({ version, ...params }: Ref, filter: TaskFilter): Promise<TaskPage> {
  // Later pages name the version of the first, since the latest may change meanwhile.
  return allPages<'tasks', TaskPage>('tasks', (page, first) =>
    call(api.listTasks, {
      params,
      query: { ...filter, ...page, version: first ? parseRef(first.ref).version : version },
    }),
  );
}

export function describeTasks({ ref, split, tasks, source, band, quarantined }: TaskPage): string {
  const marked = tasks.some(({ fault, quarantine }) => fault ?? quarantine);
  const measures = ({ difficulty: task }: TaskPage['tasks'][number]): string[] =>
    task
      ? [`${task.passed}/${task.scored}`, formatPercent(task.rate), formatInterval(task.interval)]
      : ['unmeasured', '', ''];
  const rows = tasks.map((task) => [
    task.id,
    ...(marked ? [[task.fault?.kind, task.quarantine && 'quarantined'].filter(Boolean).join(', ')] : []),
    ...(source ? measures(task) : []),
    excerpt(promptText(task.prompt), 70),
    excerpt(jsonText(task.answer), 30),
  ]);
  const header = [
    'ID',
    ...(marked ? ['STATE'] : []),
    ...(source ? ['PASSES', 'RATE', '95% INTERVAL'] : []),
    'PROMPT',
    'ANSWER',
  ];
  return [
    `${table(header, rows)}\n`,
    `${plural(tasks.length, 'task')} in the split "${split}" of ${ref}`,
    ...(source ? [`${band ? `In the band ${bandRange(band)}, measured` : 'Measured'} by ${sourceTitle(source)}`] : []),
    ...(quarantined ? [leftOutText(quarantined)] : []),
    ...(band && source?.adaptive
      ? ['Trials were adaptive, so tasks are placed under a fitted prior, not by these raw rates.']
      : []),
  ].join('\n');
}

async function tasks(text: string, options: TaskFilter & { search?: string }, command: Command): Promise<void> {
  const { search: q, ...filter } = options;
  print(command, await allTasks(parseRef(text), { ...filter, q }), describeTasks);
}

export function addBrowseCommands(program: Command): void {
  program
    .command('list')
    .alias('search')
    .description('list or search environments')
    .argument('[words...]', 'to find in the name, description, tags or README; typos are forgiven')
    .option('--owner <name>', 'only those of this owner')
    .option('--tag <tag>', 'only those with this tag')
    .option('--harness <type>', `${api.SINGLE_TURN}, or a part such as shell`)
    .option('--license <license>', 'only those under this license')
    .option('--starred-by <user>', 'only those that this user has starred')
    .addOption(
      new Option('--sort <order>', 'default: relevance with words, else recent').choices(
        api.environmentSortSchema.options,
      ),
    )
    .option('--model <name>', 'only those that have tasks in the band for this model')
    .option('--band <band>', `with --model: ${BAND_HELP} (default: sweet-spot)`)
    .action(list);
  program
    .command('info')
    .description('describe an environment')
    .argument(...REF)
    .action(info);
  program
    .command('versions')
    .description("list an environment's versions")
    .argument(...ENVIRONMENT)
    .action(versions);
  withSourceOptions(program.command('tasks'))
    .description("list a split's tasks, or those of a band or a subset")
    .argument(...REF)
    .option('--band <band>', BAND_HELP)
    .option('--subset <id>', "only a subset's tasks")
    .addOption(new Option('--sort <order>', "default: position, the dataset's order").choices(taskSortSchema.options))
    .addOption(new Option('--mark <state>', 'only tasks in this state').choices(api.taskMarkSchema.options))
    .option('--search <text>', 'only tasks that hold this text')
    .action(tasks);
}
