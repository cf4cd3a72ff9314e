import type { Command } from 'commander';
import * as api from '@/lib/core/api/audits';
import { plural } from '@/lib/core/format';
import { parseRef } from '@/lib/core/names';
import { REF } from '../arguments';
import { call } from '../client';
import { day, print, table } from '../output';
import { allPages } from '../pages';

const OF_SPLIT = ['--split <name>', 'the split of the ids (default: test, or else the first visible one)'] as const;

async function list(text: string, _options: object, command: Command): Promise<void> {
  const { version, ...params } = parseRef(text);
  const all = await allPages('tasks', (page) => call(api.listQuarantine, { params, query: { version, ...page } }));
  const rows = all.tasks.map(({ split, id, by, at, reason }) => [split, id, by, day(at), reason]);
  print(command, all, ({ ref }) =>
    rows.length > 0 ? table(['SPLIT', 'TASK', 'BY', 'SINCE', 'REASON'], rows) : `No task of ${ref} is quarantined.`,
  );
}

async function add(text: string, tasks: string[], options: api.QuarantineRequest, command: Command): Promise<void> {
  const { version, ...params } = parseRef(text);
  const reply = await call(api.quarantineTasks, { params, query: { version }, body: { ...options, tasks } });
  print(command, reply, ({ ref, changed }) => `Quarantined ${plural(changed, 'more task')} of ${ref}.`);
}

async function release(text: string, tasks: string[], { split }: { split?: string }, command: Command): Promise<void> {
  const { version, ...params } = parseRef(text);
  const reply = await call(api.releaseTasks, { params, query: { version }, body: { split, tasks } });
  print(command, reply, ({ ref, changed }) => `Released ${plural(changed, 'task')} of ${ref}.`);
}

export function addQuarantineCommands(program: Command): void {
  const quarantine = program.command('quarantine').description('keep broken or flaky tasks out of bands and subsets');
  quarantine
    .command('list')
    .description("list a version's quarantined tasks")
    .argument(...REF)
    .action(list);
  quarantine
    .command('add')
    .description('quarantine tasks')
    .argument(...REF)
    .argument('[ids...]', 'of the tasks')
    .requiredOption('--reason <text>', 'shown to everyone who can read them')
    .option('--faulty', 'every task that the audits found broken or flaky')
    .option(...OF_SPLIT)
    .action(add);
  quarantine
    .command('release')
    .description('release tasks from quarantine')
    .argument(...REF)
    .argument('<ids...>', 'of the tasks')
    .option(...OF_SPLIT)
    .action(release);
}
