// threads and comments.
import { text as readAll } from 'node:stream/consumers';
import { Option, type Command } from 'commander';
import * as api from '@/lib/core/api/community';
import type { BodyOf, QueryOf } from '@/lib/core/api/operation';
import { formatCount } from '@/lib/core/format';
import { parseRef } from '@/lib/core/names';
import { excerpt } from '@/lib/core/text';
import { ENVIRONMENT, REF } from '../arguments';
import { call } from '../client';
import { day, print, table } from '../output';
import { allPages } from '../pages';

const THREAD = ['<thread>', "the thread's id"] as const;
const BODY = ['--body <markdown>', 'the comment, or - to read it from standard input'] as const;

async function bodyOf({ body }: { body: string }): Promise<string> {
  return body === '-' ? readAll(process.stdin) : body;
}

function stateOf({ closed, locked }: api.Thread): string {
  return `${closed ? 'closed' : 'open'}${locked ? ', locked' : ''}`;
}

async function list(text: string, filter: Partial<QueryOf<typeof api.listThreads>>, command: Command): Promise<void> {
  const { owner, name } = parseRef(text);
  const all = await allPages('threads', (page) =>
    call(api.listThreads, { params: { owner, name }, query: { ...filter, ...page } }),
  );
  const rows = all.threads.map((thread) => [
    thread.id,
    stateOf(thread),
    excerpt(thread.task?.id ?? '', 30),
    thread.author,
    formatCount(thread.commentCount),
    excerpt(thread.title, 70),
  ]);
  print(command, all, () =>
    rows.length > 0
      ? table(['THREAD', 'STATE', 'TASK', 'AUTHOR', 'COMMENTS', 'TITLE'], rows)
      : `No thread matches (${all.open} open, ${all.closed} closed). \`envhub threads create\` starts one.`,
  );
}

function describeComment({ id, author, byMaintainer, createdAt, editedAt, deletedBy, body }: api.Comment): string {
  const heading = [`${author}${byMaintainer ? ' (maintainer)' : ''}`, day(createdAt), editedAt ? 'edited' : [], id];
  const text = deletedBy ? `Deleted by ${deletedBy === 'author' ? 'its author' : 'a maintainer'}.` : body;
  // Indented, so that no comment can pass for another's heading.
  return `${heading.flat().join(' · ')}\n${text.trimEnd().replace(/\r\n/g, '\n').replace(/^/gm, '  ')}`;
}

async function show(id: string, _options: object, command: Command): Promise<void> {
  const thread = await allPages('comments', (query) => call(api.getThread, { params: { id }, query }));
  const about = thread.task ? `, task ${thread.task.id} in ${thread.task.split}` : '';
  const heading = `${thread.title} (${stateOf(thread)})\n${thread.environment}@${thread.version}${about}`;
  print(command, thread, () => [heading, ...thread.comments.map(describeComment)].join('\n\n'));
}

async function start(text: string, options: BodyOf<typeof api.createThread>, command: Command): Promise<void> {
  const { version, ...params } = parseRef(text);
  const thread = await call(api.createThread, { params, body: { ...options, version, body: await bodyOf(options) } });
  print(command, thread, () => `Started the thread ${thread.id} on ${thread.environment}.`);
}

async function change(id: string, body: BodyOf<typeof api.updateThread>, command: Command): Promise<void> {
  const thread = await call(api.updateThread, { params: { id }, body });
  print(command, thread, () => `"${thread.title}" is ${stateOf(thread)}.`);
}

const CHANGES = [
  ['close', 'close a thread', { closed: true }],
  ['reopen', 'reopen a thread', { closed: false }],
  ['lock', 'let only maintainers write in a thread', { locked: true }],
  ['unlock', 'let everyone write in a thread again', { locked: false }],
] as const;

function addCommentCommands(program: Command): void {
  const comments = program.command('comments').description("write, edit and delete a thread's comments");
  comments
    .command('add')
    .description('comment in a thread')
    .argument(...THREAD)
    .requiredOption(...BODY)
    .action(async (id: string, options: { body: string }, command: Command) => {
      const comment = await call(api.createComment, { params: { id }, body: { body: await bodyOf(options) } });
      print(command, comment, () => `Added the comment ${comment.id}.`);
    });
  comments
    .command('edit')
    .description('replace the text of your comment')
    .argument('<comment>', "the comment's id")
    .requiredOption(...BODY)
    .action(async (id: string, options: { body: string }, command: Command) => {
      const comment = await call(api.updateComment, { params: { id }, body: { body: await bodyOf(options) } });
      print(command, comment, () => `Edited the comment ${id}.`);
    });
  comments
    .command('delete')
    .description('delete your comment, or remove one as a maintainer')
    .argument('<comment>', "the comment's id")
    .action(async (id: string, _options: object, command: Command) => {
      print(command, await call(api.deleteComment, { params: { id } }), () => `Deleted the comment ${id}.`);
    });
}

export function addThreadCommands(program: Command): void {
  const threads = program.command('threads').description('discuss environments and their tasks');
  threads
    .command('list', { isDefault: true })
    .description("list an environment's threads")
    .argument(...ENVIRONMENT)
    .addOption(new Option('--state <state>', 'default: open').choices(api.threadStateSchema.options))
    .option('--task <id>', 'only those about this task')
    .option('--split <name>', 'only those about tasks of this split')
    .action(list);
  threads
    .command('show')
    .description('print a thread with its comments')
    .argument(...THREAD)
    .action(show);
  threads
    .command('create')
    .description('start a thread')
    .argument(...REF)
    .requiredOption('--title <text>', 'what it is about')
    .requiredOption(...BODY)
    .option('--task <id>', 'the task that it is about')
    .option('--split <name>', "the task's split (default: the first that has it)")
    .action(start);
  for (const [name, description, body] of CHANGES) {
    threads
      .command(name)
      .description(description)
      .argument(...THREAD)
      .action((id: string, _options: object, command: Command) => change(id, body, command));
  }
  threads
    .command('retitle')
    .description("change a thread's title")
    .argument(...THREAD)
    .argument('<title>', 'the new one')
    .action((id: string, title: string, _options: object, command: Command) => change(id, { title }, command));
  threads
    .command('delete')
    .description('delete a thread with its comments')
    .argument(...THREAD)
    .action(async (id: string, _options: object, command: Command) => {
      print(command, await call(api.deleteThread, { params: { id } }), () => `Deleted the thread ${id}.`);
    });
  addCommentCommands(program);
}
