import type { Command } from 'commander';
import {
  createSubset,
  deleteSubset,
  downloadSubsetArchive,
  getSubset,
  listSubsets,
  type SourceQuery,
  type Subset,
} from '@/lib/core/api/bands';
import { leftOutText } from '@/lib/core/audit-status';
import { bandRange, bandTitle, sourceTitle } from '@/lib/core/band-text';
import { formatCount, formatPercent, formatTrials, plural } from '@/lib/core/format';
import { parseRef } from '@/lib/core/names';
import { REF } from '../arguments';
import { call } from '../client';
import { downloadInto } from '../download';
import { readCredentials } from '../credentials';
import { day, print, table } from '../output';
import { BAND_HELP, withSourceOptions } from './bands-options';
import { allPages } from '../pages';

const SUBSET = ['<subset>', "the subset's id"] as const;

function describeSubset(subset: Subset): string {
  const { id, ref, source, warnings } = subset;
  const facts = [
    ['Name', `${subset.name}, by ${subset.owner} (${subset.visibility})`],
    [
      'Tasks',
      `${formatCount(subset.tasks)} of ${formatCount(subset.measured)} measured in "${subset.split}" of ${ref}`,
    ],
    ...(subset.quarantined > 0 ? [['Quarantine', leftOutText(subset.quarantined)]] : []),
    ['Band', bandTitle(subset.band)],
    ['Source', sourceTitle(source)],
    ['Runs', source.runs.join(', ')],
    ['Trials', `${formatTrials(subset.trials)} a task, with a pass rate of ${formatPercent(subset.passRate)}`],
    ['Frozen', day(subset.createdAt)],
    ['Page', `${readCredentials().url}/subsets/${id}`],
  ];
  const uses = subset.resultsOnly
    ? []
    : [`envhub subsets pull ${id}`, `envhub eval ${ref} --subset ${id} --model NAME`];
  return [
    table(['Subset', id], facts),
    ...warnings.map(({ message }) => `When frozen: ${message}`),
    [`envhub tasks ${ref} --subset ${id}`, ...uses].join('\n'),
  ].join('\n\n');
}

type CreateOptions = Omit<SourceQuery, 'version'> & { band: string; private?: true; owner?: string };

async function create(text: string, name: string, options: CreateOptions, command: Command): Promise<void> {
  const { version, ...params } = parseRef(text);
  const { private: closed, ...choice } = options;
  const body = { ...choice, version, name, visibility: closed && ('private' as const) };
  print(command, await call(createSubset, { params, body }), describeSubset);
}

async function list(text: string, { split }: { split?: string }, command: Command): Promise<void> {
  const { version, ...params } = parseRef(text);
  const reply = await allPages('subsets', (page) => call(listSubsets, { params, query: { version, split, ...page } }));
  const rows = reply.subsets.map((one) => [
    one.id,
    one.name,
    one.owner,
    parseRef(one.ref).version ?? '',
    one.split,
    formatCount(one.tasks - one.quarantined),
    bandRange(one.band),
    sourceTitle(one.source),
  ]);
  print(command, reply, () =>
    rows.length > 0
      ? table(['ID', 'NAME', 'OWNER', 'VERSION', 'SPLIT', 'TASKS', 'BAND', 'SOURCE'], rows)
      : `No subsets. \`envhub subsets create ${text} NAME --band sweet-spot\` freezes one.`,
  );
}

async function pull(id: string, target: string | undefined, _options: object, command: Command): Promise<void> {
  const { name, ref, tasks: frozen, quarantined } = await call(getSubset, { params: { id } });
  const tasks = frozen - quarantined;
  const dir = target ?? name;
  const files = await downloadInto(dir, await call(downloadSubsetArchive, { params: { id } }));
  print(
    command,
    { id, ref, dir, tasks, quarantined, files },
    () =>
      `Pulled ${plural(tasks, 'task')} of ${ref} into ${dir}.${quarantined > 0 ? ` ${leftOutText(quarantined)}` : ''}`,
  );
}

export function addSubsetCommands(program: Command): void {
  const subsets = program.command('subsets').description('freeze a band of tasks, to run, share and pull');
  withSourceOptions(subsets.command('create'))
    .description('freeze the tasks that lie in a band now')
    .argument(...REF)
    .argument('<name>', 'what to call the subset')
    .requiredOption('--band <band>', BAND_HELP)
    .option('--owner <team>', 'freeze it for a team that you maintain')
    .option('--private', 'hide it from everyone else')
    .action(create);
  subsets
    .command('list')
    .description("list an environment's subsets")
    .argument('<ref>', 'owner/name for all versions, or owner/name@version')
    .option('--split <name>', 'only those of this split')
    .action(list);
  subsets
    .command('show')
    .description('describe a subset and where it came from')
    .argument(...SUBSET)
    .action(async (id: string, _options: object, command: Command) => {
      print(command, await call(getSubset, { params: { id } }), describeSubset);
    });
  subsets
    .command('pull')
    .description("download an environment's folder that holds only the subset's tasks")
    .argument(...SUBSET)
    .argument('[dir]', "where to put it (default: the subset's name)")
    .action(pull);
  subsets
    .command('delete')
    .description('delete a subset that has never been run')
    .argument(...SUBSET)
    .action(async (id: string, _options: object, command: Command) => {
      print(command, await call(deleteSubset, { params: { id } }), ({ deleted }) => `Deleted ${deleted}.`);
    });
}
