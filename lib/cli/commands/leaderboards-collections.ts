import type { Command } from 'commander';
import {
  createCollection,
  deleteCollection,
  getCollection,
  getCollectionBoard,
  listCollections,
  updateCollection,
} from '@/lib/core/api/collections';
import { HubError } from '@/lib/core/errors';
import { plural } from '@/lib/core/format';
import { formatRef, parseRef, type Visibility } from '@/lib/core/names';
import { call } from '../client';
import { visibilityOf, withVisibility, type VisibilityOptions } from '../options';
import { print, remark } from '../output';
import { allPages } from '../pages';
import { describeCollection, describeCollectionBoard, describeCollections } from './leaderboards-text';

interface Settings extends VisibilityOptions {
  description?: string;
}

function settingsOf(options: Settings): { description?: string; visibility?: Visibility } {
  return {
    description: options.description,
    visibility: visibilityOf(options),
  };
}

export function addCollectionCommands(program: Command): void {
  const collections = program
    .command('collections')
    .description('keep named sets of environments, with one board over each');

  collections
    .command('list', { isDefault: true })
    .description('list collections')
    .option('--owner <name>', "only this owner's")
    .action(async ({ owner }: { owner?: string }, command: Command) => {
      const reply = await allPages('collections', (page) => call(listCollections, { query: { owner, ...page } }));
      print(command, reply, describeCollections);
    });

  collections
    .command('show')
    .description("show a collection's board")
    .argument('<collection>', 'owner/name')
    .action(async (name: string, _options: unknown, command: Command) => {
      print(command, await call(getCollectionBoard, { params: parseRef(name) }), describeCollectionBoard);
    });

  collections
    .command('create')
    .description('create a collection of yours')
    .argument('<name>', 'what to call it')
    .argument('<environments...>', 'owner/name of each')
    .option('--owner <team>', 'create it for a team that you maintain')
    .option('--description <text>', 'what it is for')
    .option('--private', 'hide it from everyone else')
    .action(async (name: string, environments: string[], options: Settings & { owner?: string }, command: Command) => {
      const body = { name, owner: options.owner, environments, ...settingsOf(options) };
      print(command, await call(createCollection, { body }), describeCollection);
    });

  withVisibility(collections.command('edit'))
    .description('change a collection')
    .argument('<collection>', 'owner/name')
    .option('--add <environments...>', 'owner/name of each')
    .option('--remove <environments...>', 'owner/name of each')
    .option('--description <text>', 'what it is for')

    .action(async (name: string, options: Settings & { add?: string[]; remove?: string[] }, command: Command) => {
      const params = parseRef(name);
      const { add = [], remove = [] } = options;
      const before = add.length + remove.length > 0 ? await call(getCollection, { params }) : undefined;
      const environments = before && [...without(before.environments, remove), ...add];
      const body = { environments, ...settingsOf(options) };
      print(command, await call(updateCollection, { params, body }), describeCollection);
      if (before?.withheld)
        remark(command, `It no longer has ${plural(before.withheld, 'private environment')} that you cannot see.`);
    });

  collections
    .command('delete')
    .description('delete a collection; its environments and their runs stay')
    .argument('<collection>', 'owner/name')
    .action(async (name: string, _options: unknown, command: Command) => {
      print(command, await call(deleteCollection, { params: parseRef(name) }), ({ deleted }) => `Deleted ${deleted}.`);
    });
}

function without(members: string[], refs: string[]): string[] {
  const unwanted = refs.map((ref) => formatRef(parseRef(ref)));
  const stranger = unwanted.find((ref) => !members.includes(ref));
  if (stranger)
    throw new HubError('invalid_request', `${stranger} is not in the collection, which holds ${members.join(', ')}.`);
  return members.filter((member) => !unwanted.includes(member));
}
