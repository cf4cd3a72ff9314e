import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { beforeAll, expect, it } from 'vitest';
import { subsetSchema } from '@/lib/core/api/bands';
import { runRequestSchema } from '@/lib/core/api/runs';
import { ANONYMOUS } from '@/lib/core/caller';
import { parseRef } from '@/lib/core/names';
import { installFiles } from '@/lib/formats/bundle/install';
import { unpackArchive } from '@/lib/formats/bundle/unpack';
import { filterTasks } from '@/lib/services/bands/tasks';
import { setVisibility } from '@/lib/services/registry/environments';
import { publishFolder } from '@/lib/services/registry/publish';
import { resolveVersion } from '@/lib/services/registry/resolve';
import { setRunVisibility } from '@/lib/services/runs/control';
import { selectTasks } from '@/lib/services/runs/selection';
import { downloadFolder, downloadTasks } from '@/lib/services/subsets/download';
import { readSubset, readSubsets } from '@/lib/services/subsets/find';
import { freezeSubset, removeSubset } from '@/lib/services/subsets/freeze';
import { deleteUpload } from '@/lib/services/uploads/delete';
import { useDatabase } from '@/tests/support/database';
import { scratchFolder } from '@/tests/support/environments';
import { storeRun } from '@/tests/support/runs';
import { createUser } from '@/tests/support/users';
import { csv, upload } from '../results/support';
import { A, HIDDEN, ofEight, publishTasks, refused } from './support';

useDatabase();

let owner, stranger;
beforeAll(async () => {
  [owner, stranger] = [await createUser(), await createUser()];
});

async function measuredEnvironment(name: string, options = {}, stored = {}) {
  const ref = await publishTasks(owner, name, options);
  return { ref, env: parseRef(ref), run: await storeRun(owner, ref, { rewards: ofEight(A), ...stored }) };
}

/** Whether the caller reaches the subset by each of the ways there are, which must all agree. */
async function reaches(caller, env, id: string) {
  const request = runRequestSchema.parse({ environment: 'any/any', subset: id });
  const ways = await Promise.allSettled([
    readSubset(caller, id),
    filterTasks(caller, env, { subset: id }),
    downloadTasks(caller, id),
    downloadFolder(caller, id).then(({ content }) => text(content)),
    resolveVersion(caller, env).then((version) => selectTasks(caller, version, request)),
    readSubsets(caller, env, { limit: 100 }).then(({ subsets }) => expect(subsets.map((one) => one.id)).toContain(id)),
  ]);
  const reached = ways.map(({ status }) => status === 'fulfilled');
  expect(reached).toEqual(reached.map(() => reached[0]));
  return reached[0];
}

it('records where it came from, and keeps its tasks when the band moves on', async () => {
  const { ref, env, run } = await measuredEnvironment('frozen');
  const subset = subsetSchema.parse(await freezeSubset(stranger, env, { name: 'sweet', band: 'sweet-spot' }));
  expect(subset).toMatchObject({
    ref,
    owner: stranger.name,
    tasks: 4,
    measured: 10,
    band: { low: 0.1, high: 0.7 },
    source: { kind: 'setup', setup: { model: 'model' }, runs: [run] },
    trials: { min: 8, max: 8 },
    passRate: 10 / 32,
    visibility: 'public',
  });

  await storeRun(owner, ref, { rewards: ofEight(Array(10).fill(8)) });
  await publishTasks(owner, 'frozen', { tasks: 3, manifest: { version: '2.0.0' } });
  const { tasks } = await filterTasks(ANONYMOUS, { ...env, version: undefined }, { subset: subset.id });
  expect(tasks.map(({ id }) => id)).toEqual(['t4', 't5', 't6', 't7']);
  const lines = (await text((await downloadTasks(ANONYMOUS, subset.id)).content)).trimEnd().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toEqual(
    tasks.map(({ id, prompt, answer, metadata }) => ({ id, prompt, answer, metadata })),
  );
  await expect(freezeSubset(stranger, env, { name: 'sweet', band: '0:1' })).rejects.toEqual(refused('name_taken'));
  await expect(freezeSubset(stranger, env, { name: 'none', band: '0:0' })).rejects.toThrow(/No task lies in the band/);
  await expect(freezeSubset(ANONYMOUS, env, { name: 'mine', band: '0:1' })).rejects.toEqual(refused('unauthenticated'));
});

it('is hidden for as long as its run or its environment is', async () => {
  const { env, run } = await measuredEnvironment('fading');
  const { id } = await freezeSubset(owner, env, { name: 'sweet', band: 'sweet-spot', run });
  expect(await reaches(stranger, env, id)).toBe(true);
  await setRunVisibility(owner, run, 'private');
  expect([await reaches(stranger, env, id), await reaches(owner, env, id)]).toEqual([false, true]);
  expect((await readSubset(owner, id)).visibility).toBe('private');
  await setRunVisibility(owner, run, 'public');
  await setVisibility(owner, env, 'private');
  expect([await reaches(stranger, env, id), await reaches(owner, env, id)]).toEqual([false, true]);
});

it.each(['public', 'private'] as const)(
  'outlives a deleted upload, and stays as %s as that was',
  async (visibility) => {
    const { ref, env } = await measuredEnvironment(`deleted-${visibility}`);
    const [run] = (await upload(owner, ref, csv('m,t0,1 m,t0,0 m,t1,0'))).runs;
    const { id } = await freezeSubset(owner, env, { name: 'sweet', band: 'sweet-spot', run: run.id });
    await setRunVisibility(owner, run.id, visibility);
    await deleteUpload(owner, run.id);
    expect(await readSubset(owner, id)).toMatchObject({ tasks: 1, visibility });
    expect(await reaches(stranger, env, id)).toBe(visibility === 'public');
  },
);

it('is private when it comes from a private run or a hidden split', async () => {
  const { ref, env, run } = await measuredEnvironment('closed', HIDDEN, { run: { visibility: 'private' } });
  const request = { name: 'sweet', band: 'sweet-spot', run };
  await expect(freezeSubset(owner, env, { ...request, visibility: 'public' })).rejects.toThrow(/private run/);
  const secret = await storeRun(owner, ref, { split: 'secret', rewards: ofEight([4]) });
  await expect(freezeSubset(stranger, env, { ...request, run: secret })).rejects.toEqual(refused('hidden_split'));
  for (const source of [run, secret]) {
    const { id, visibility } = await freezeSubset(owner, env, { ...request, name: source, run: source });
    expect([visibility, await reaches(stranger, env, id)]).toEqual(['private', false]);
  }
});

it('is pulled as a folder that publishes with the same tasks, and no others', async () => {
  const dataset = { ...HIDDEN.manifest.dataset, fields: { prompt: 'ask', answer: 'gold', group: 'gold' } };
  const row = (n: number) =>
    `{"ask": "Say ${n} \\u0000é", "gold": ${n}.0, "answer": "worked", "prompt": 9007199254740993}\n`;
  const files = {
    'data/test.jsonl': A.map((_, n) => row(n)).join(''),
    'data/secret.jsonl': row(99),
    'README.md': '# Read me',
  };
  const { env } = await measuredEnvironment('pulled', { manifest: { dataset }, files });
  const { id } = await freezeSubset(owner, env, { name: 'sweet', band: 'sweet-spot' });

  const unpacked = await unpackArchive((await downloadFolder(owner, id)).content, scratchFolder(), Infinity);
  expect(unpacked.map(({ path }) => path).sort()).toEqual(['README.md', 'data/test.jsonl', 'envhub.yaml']);
  const dir = join(scratchFolder(), 'subset');
  await installFiles(dir, unpacked);
  const copy = parseRef((await publishFolder(owner.namespaceId, dir, 'public')).ref);
  expect(copy.name).toBe('pulled-sweet');
  const { tasks } = await filterTasks(owner, env, { subset: id });
  expect((await filterTasks(owner, copy)).tasks).toMatchObject(tasks.map((task, position) => ({ ...task, position })));
  expect((await resolveVersion(owner, copy)).scoringHash).toBe((await resolveVersion(owner, env)).scoringHash);
});

it('is deleted only by its owner, and only until it has been run', async () => {
  const { ref, env } = await measuredEnvironment('deleted');
  const [unused, used] = await Promise.all(
    ['unused', 'used'].map((name) => freezeSubset(owner, env, { name, band: '0:1' })),
  );
  await storeRun(owner, ref, { rewards: [[1]], run: { selection: 'subset', subsetId: used.id } });
  await expect(removeSubset(stranger, unused.id)).rejects.toEqual(refused('forbidden'));
  await expect(removeSubset(owner, used.id)).rejects.toEqual(refused('invalid_state'));
  await removeSubset(owner, unused.id);
  expect(await reaches(owner, env, unused.id)).toBe(false);
});
