// list, info, versions and tasks. Each follows its list to the last page.
import type { Command } from 'commander';
import {
  getEnvironmentOp,
  listEnvironmentsOp,
  listTasksOp,
  listVersionsOp,
  type Environment,
  type EnvironmentSummary,
  type TaskPage,
} from '@/lib/core/api/registry';
import { formatCount, formatPercent, plural } from '@/lib/core/format';
import { jsonText } from '@/lib/core/json';
import { parseRef, type Ref } from '@/lib/core/names';
import { describeScorer } from '@/lib/core/scoring-text';
import { promptText } from '@/lib/core/task';
import { excerpt } from '@/lib/core/text';
import { call } from '../client';
import { print, table } from '../output';

const limit = 1000;

/** `fetchPage` is given the page before, and nothing at first. */
async function allPages<Page extends { nextCursor: string | null }>(
  fetchPage: (cursor?: string, before?: Page) => Promise<Page>,
): Promise<[Page, ...Page[]]> {
  let page = await fetchPage();
  const pages: [Page, ...Page[]] = [page];
  while (page.nextCursor) pages.push((page = await fetchPage(page.nextCursor, page)));
  return pages;
}

function bestText({ best }: EnvironmentSummary): string {
  return best ? `${formatPercent(best.passRate)} ${best.model}` : '–';
}

async function list(words: string[], options: { owner?: string; tag?: string }, command: Command): Promise<void> {
  const q = words.join(' ') || undefined;
  const pages = await allPages((cursor) => call(listEnvironmentsOp, { query: { ...options, q, cursor, limit } }));
  const environments = pages.flatMap((page) => page.environments);
  const rows = environments.map((one) => [
    one.ref,
    formatCount(one.taskCount),
    one.yanked ? 'yanked' : one.visibility,
    bestText(one),
    excerpt(one.description, 60),
  ]);
  print(command, { environments, total: environments.length, nextCursor: null }, () =>
    rows.length > 0
      ? table(['ENVIRONMENT', 'TASKS', 'ACCESS', 'BEST', 'DESCRIPTION'], rows)
      : 'No environment matches. `envhub init` starts one.',
  );
}

function describeEnvironment(environment: Environment): string {
  const { ref, description, splits, tools, manifest, yanked, yankReason } = environment;
  const facts = [
    ...(yanked ? [['Yanked', yankReason ?? 'no reason given']] : []),
    ['Visibility', environment.visibility],
    ['Published', environment.publishedAt.slice(0, 10)],
    ['Latest', environment.latestVersion ?? 'none'],
    ['Tags', environment.tags.join(', ')],
    ['License', environment.license ?? ''],
    ...splits.map(({ name, hidden, tasks }) => [
      'Split',
      `${name}: ${plural(tasks, 'task')}${hidden ? ', hidden' : ''}`,
    ]),
    ['Harness', tools.length > 0 ? `tools: ${tools.join(', ')}` : 'single turn'],
    ...manifest.scoring.rubric.map((scorer) => ['Scorer', `${scorer.name}: ${describeScorer(scorer)}`]),
    ['Best', bestText(environment)],
  ].filter(([, value]) => value);
  return [ref, description || [], '', table(['Digest', environment.digest], facts)].flat().join('\n');
}

async function info(text: string, _options: object, command: Command): Promise<void> {
  const { version, ...params } = parseRef(text);
  print(command, await call(getEnvironmentOp, { params, query: { version } }), describeEnvironment);
}

async function versions(text: string, _options: object, command: Command): Promise<void> {
  const { owner, name } = parseRef(text);
  const pages = await allPages((cursor) => call(listVersionsOp, { params: { owner, name }, query: { cursor, limit } }));
  const all = pages.flatMap((page) => page.versions);
  const rows = all.map((one) => [
    one.version,
    one.publishedAt.slice(0, 10),
    formatCount(one.taskCount),
    one.digest.slice(0, 'sha256:'.length + 12),
    one.yanked ? ['yanked', one.yankReason ?? []].flat().join(': ') : one.latest ? 'latest' : '',
  ]);
  print(command, { versions: all, nextCursor: null }, () =>
    table(['VERSION', 'PUBLISHED', 'TASKS', 'DIGEST', ''], rows),
  );
}

export async function allTasks({ version, ...params }: Ref, filter: { split?: string; q?: string }): Promise<TaskPage> {
  // Later pages name the version of the first, since the latest may change meanwhile.
  const pages = await allPages<TaskPage>((cursor, before) =>
    call(listTasksOp, {
      params,
      query: { ...filter, version: before ? parseRef(before.ref).version : version, cursor, limit },
    }),
  );
  return { ...pages[0], tasks: pages.flatMap((page) => page.tasks), nextCursor: null };
}

export function describeTasks({ ref, split, tasks }: TaskPage): string {
  const rows = tasks.map(({ id, prompt, answer }) => [
    id,
    excerpt(promptText(prompt), 70),
    excerpt(jsonText(answer), 30),
  ]);
  return `${table(['ID', 'PROMPT', 'ANSWER'], rows)}\n\n${plural(tasks.length, 'task')} in the split "${split}" of ${ref}`;
}

async function tasks(text: string, options: { split?: string; search?: string }, command: Command): Promise<void> {
  print(command, await allTasks(parseRef(text), { split: options.split, q: options.search }), describeTasks);
}

export function addBrowseCommands(program: Command): void {
  const ref = ['<ref>', 'owner/name, or owner/name@version'] as const;
  program
    .command('list')
    .description('list or search environments')
    .argument('[words...]', 'to find in the name, description, tags or README')
    .option('--owner <name>', 'only those of this owner')
    .option('--tag <tag>', 'only those with this tag')
    .action(list);
  program
    .command('info')
    .description('describe an environment')
    .argument(...ref)
    .action(info);
  program
    .command('versions')
    .description("list an environment's versions")
    .argument('<ref>', 'owner/name')
    .action(versions);
  program
    .command('tasks')
    .description("list a split's tasks")
    .argument(...ref)
    .option('--split <name>', 'default: test, or else the first visible split')
    .option('--search <text>', 'only tasks that hold this text')
    .action(tasks);
}
