// Drafts are made in the browser. Here they are listed, taken into a folder, published and deleted.
import type { Command } from 'commander';
import * as api from '@/lib/core/api/drafts';
import { HubError } from '@/lib/core/errors';
import { plural } from '@/lib/core/format';
import { slugOf } from '@/lib/core/slug';
import { call } from '../client';
import { downloadInto } from '../download';
import { minute, print, table, warn } from '../output';

async function list(_options: object, command: Command): Promise<void> {
  print(command, await call(api.listDrafts), ({ drafts }) => {
    if (drafts.length === 0) return 'You have no drafts. Start one on the Publish page of the hub.';
    const rows = drafts.map(({ id, owner, name, version, visibility, updatedAt }) => [
      id,
      `${owner}/${name}@${version}`,
      visibility,
      minute(updatedAt),
    ]);
    return table(['ID', 'DRAFT', 'VISIBILITY', 'CHANGED (UTC)'], rows);
  });
}

async function pull(id: string, target: string | undefined, _options: object, command: Command): Promise<void> {
  const draft = await call(api.getDraft, { params: { id } });
  const dir = target ?? (slugOf(draft.name) || id);
  const taken = draft.files.filter(({ published }) => published);
  const { digestOf } = await import('@/lib/formats/bundle/digest');
  await downloadInto(dir, await call(api.downloadDraft, { params: { id } }), (files) => {
    if (digestOf(files) === digestOf(taken)) return;
    throw new HubError('digest_mismatch', 'The draft changed while it was pulled. Nothing was written. Pull again.');
  });
  const leftOut = draft.files.flatMap(({ path, published }) => (published ? [] : [path]));
  print(command, { id, revision: draft.revision, dir, files: taken.map(({ path }) => path), leftOut }, ({ files }) =>
    [
      `Pulled the draft into ${dir}: ${plural(files.length, 'file')}, verified.`,
      ...(leftOut.length > 0 ? [`Left out, since no split names them: ${leftOut.join(', ')}`] : []),
    ].join('\n'),
  );
}

async function publish(id: string, _options: object, command: Command): Promise<void> {
  const { revision } = await call(api.getDraft, { params: { id } });
  const published = await call(api.publishDraft, { params: { id }, body: { revision } });
  warn(published.warnings);
  print(command, published, ({ ref, digest, created, visibility }) =>
    created
      ? `Published ${ref} (${visibility}).\n${digest}`
      : `${ref} is already published with this content.\n${digest}`,
  );
}

async function remove(id: string, _options: object, command: Command): Promise<void> {
  print(command, await call(api.deleteDraft, { params: { id } }), () => `Deleted the draft ${id}.`);
}

export function addDraftCommands(program: Command): void {
  const id = ['<id>', "the draft's id, as in its address"] as const;
  const drafts = program
    .command('drafts')
    .description('list, pull, publish and delete the drafts of the browser editor');
  drafts.command('list', { isDefault: true }).description('list your drafts').action(list);
  drafts
    .command('pull')
    .description('write the files that a draft would publish into a folder')
    .argument(...id)
    .argument('[dir]', "where to put them (default: the draft's name)")
    .action(pull);
  drafts
    .command('publish')
    .description('publish a draft as a version, and delete the draft')
    .argument(...id)
    .action(publish);
  drafts
    .command('delete')
    .description('delete a draft and its files')
    .argument(...id)
    .action(remove);
}
