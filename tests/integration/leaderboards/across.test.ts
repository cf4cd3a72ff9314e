import { beforeAll, describe, expect, test } from 'vitest';
import { collectionBoardSchema, createCollection } from '@/lib/core/api/collections';
import { ANONYMOUS, type Caller, type UserCaller } from '@/lib/core/caller';
import { parseRef } from '@/lib/core/names';
import { readCollectionBoard } from '@/lib/services/collections/board';
import {
  addCollection,
  changeCollection,
  readCollection,
  readCollections,
  removeCollection,
} from '@/lib/services/collections/collections';
import { makeScoreBadge } from '@/lib/services/leaderboards/badge';
import { listModelsOnBoards, readStandings } from '@/lib/services/leaderboards/models';
import { setYanked } from '@/lib/services/registry/versions';
import { createRun } from '@/lib/services/runs/create';
import { useDatabase } from '../../support/database';
import { publishEnvironment } from '../../support/environments';
import { pythonPackage } from '../../support/packages';
import { createUser } from '../../support/users';
import { boardRun, hosted, passing, publishTasks, upload } from './runs';

useDatabase();

let ada: UserCaller;
let bob: UserCaller;

beforeAll(async () => {
  [ada, bob] = [await createUser({ name: 'ada' }), await createUser({ name: 'bob' })];
  await publishTasks(ada, 10, { name: 'easy' });
  await publishTasks(ada, 20, { name: 'hard' });
  await publishTasks(ada, 10, { name: 'secret', visibility: 'private' });
  await publishTasks(ada, 10, { name: 'unrun' });
  const judge = { provider: 'openai', baseUrl: 'https://judge.example/v1', model: 'j' } as const;

  await boardRun(ada, 'ada/easy', hosted('org/thorough', { sampling: { seed: 1 } }), passing(8, 10));
  await boardRun(ada, 'ada/hard', { ...hosted('org/thorough'), judge }, passing(4, 20));
  await boardRun(ada, 'ada/secret', hosted('org/thorough'), passing(2, 10));
  await boardRun(bob, 'ada/easy', hosted('picky'), passing(10, 10));
  await boardRun(bob, 'ada/hard', hosted('picky'), passing(20, 20), { status: 'cancelled' });
  await boardRun(bob, 'ada/hard', hosted('unreleased'), passing(20, 20), { visibility: 'private' });
  await boardRun(bob, 'ada/hard', upload('picky', bob), passing(19, 20));
  await boardRun(ada, 'ada/hard', { agent: { kind: 'baseline', baseline: 'reference' } }, passing(20, 20));
});

describe('models', () => {
  test('the index holds no baseline and nothing private', async () => {
    expect((await listModelsOnBoards(ANONYMOUS, { limit: 10 })).models).toMatchObject([
      { model: 'org/thorough', environments: 2, runs: 2, origins: ['custom'] },
      { model: 'picky', environments: 2, runs: 3, origins: ['custom', 'upload'] },
    ]);
    expect((await listModelsOnBoards(ada, { limit: 10, q: 'ORG/' })).models).toMatchObject([{ environments: 3 }]);
  });

  test("a model's standings give its place on each board that the reader may see", async () => {
    const standings = async (model: string) => (await readStandings(ANONYMOUS, { model, limit: 10 })).standings;
    expect(await standings('org/thorough')).toMatchObject([
      { ref: 'ada/easy@1.0.0', latest: true, entries: [{ passRate: 0.8, rank: 1, of: 2, tied: true }] },
      { ref: 'ada/hard@1.0.0', entries: [{ passRate: 0.2, rank: 1, of: 1, tied: false }] },
    ]);
    expect((await standings('picky'))[1]).toMatchObject({ entries: [{ origin: 'upload' }], unrankedRuns: 1 });
    await expect(standings('unreleased')).rejects.toMatchObject({ code: 'not_found' });
    await expect(standings('nul\0')).rejects.toMatchObject({ code: 'not_found' });
  });
});

describe('collections', () => {
  async function create(caller: Caller, name: string, environments: string[], rest = {}) {
    const { owner } = await addCollection(caller, createCollection.body.parse({ name, environments, ...rest }));
    return { owner, name };
  }

  test('skipping the hard environment earns no mean', async () => {
    const name = await create(bob, 'both', ['ada/hard', 'ada/easy']);
    const { columns, rows } = collectionBoardSchema.parse(await readCollectionBoard(ANONYMOUS, name));
    expect(columns.map(({ environment }) => environment)).toEqual(['ada/hard', 'ada/easy']);
    expect(rows).toMatchObject([
      { model: 'org/thorough', mean: 0.5, missing: [], cells: [{ passRate: 0.2 }, { passRate: 0.8 }] },
      {
        model: 'picky',
        origin: 'custom',
        mean: null,
        interval: null,
        missing: ['ada/hard'],
        cells: [null, { passRate: 1 }],
      },
      { model: 'picky', origin: 'upload', mean: null, missing: ['ada/easy'] },
    ]);
  });

  test('a package that is not prepared is an empty column, has a badge, and refuses a launch at once', async () => {
    const environment = await publishEnvironment(bob, pythonPackage({ name: 'fresh' }));
    const { columns, rows } = await readCollectionBoard(
      ANONYMOUS,
      await create(bob, 'early', ['ada/easy', 'bob/fresh']),
    );
    expect(columns[1]).toEqual({ environment: 'bob/fresh', version: '0.1.0', split: null });
    expect(rows[0]).toMatchObject({ mean: null, missing: ['bob/fresh'] });
    expect((await makeScoreBadge(parseRef(environment), {})).svg).toContain('no ranked runs');
    await expect(createRun(bob, { environment, baseline: 'nothing' })).rejects.toMatchObject({
      code: 'preparing',
      retryAfter: 5,
    });
  });

  test('a private environment is counted for strangers, but not named', async () => {
    const name = await create(ada, 'mixed', ['ada/easy', 'ada/secret']);
    const seen = await readCollectionBoard(bob, name);
    expect(seen.collection).toMatchObject({ environments: ['ada/easy'], withheld: 1, manageable: false });
    expect(JSON.stringify(seen)).not.toContain('secret');
    expect((await readCollectionBoard(ada, name)).rows[0]).toMatchObject({ model: 'org/thorough', mean: 0.5 });
  });

  test('its owner edits, hides and deletes it, and nobody else', async () => {
    const name = await create(ada, 'mine', ['ada/easy', 'ADA/easy'], { description: 'a\0b' });
    expect(await readCollection(bob, name)).toMatchObject({ environments: ['ada/easy'], description: 'a\uFFFDb' });
    await expect(changeCollection(bob, name, { description: 'x' })).rejects.toMatchObject({ code: 'forbidden' });
    await expect(removeCollection(bob, name)).rejects.toMatchObject({ code: 'forbidden' });
    await expect(removeCollection({ ...ada, scopes: ['read'] }, name)).rejects.toMatchObject({
      code: 'insufficient_scope',
    });

    const changes = { environments: ['ada/hard', 'ada/easy'], description: '', visibility: 'private' as const };
    const edits = await Promise.all([1, 2, 3].map(() => changeCollection(ada, name, changes)));
    expect(edits).toMatchObject([changes, changes, changes]);
    await expect(readCollection(bob, name)).rejects.toMatchObject({ code: 'not_found' });
    const listed = async (caller: Caller) =>
      (await readCollections(caller, { limit: 100 })).collections.map((own) => own.name);
    expect(await listed(bob)).not.toContain('mine');
    expect(await listed(ada)).toContain('mine');

    expect(await removeCollection(ada, name)).toEqual({ deleted: 'ada/mine' });
    expect(await listed(ada)).not.toContain('mine');
  });

  test('a bad list names every fault and changes nothing', async () => {
    const name = await create(bob, 'careful', ['ada/easy']);
    const environments = ['ada/hard', 'ada/secret', 'ada/easy@1.0.0'];
    await expect(changeCollection(bob, name, { environments })).rejects.toThrow(
      /There is no environment ada\/secret\..*\n.*ada\/easy@1\.0\.0 names a version/,
    );
    await expect(create(bob, 'careful', ['ada/hard'])).rejects.toMatchObject({ code: 'name_taken' });
    expect((await readCollection(bob, name)).environments).toEqual(['ada/easy']);
  });
});

describe('the badge', () => {
  const badge = (ref: string, model?: string) => makeScoreBadge(parseRef(ref), { model });

  test('shows the best run that the hub made, not a private run, an upload or a baseline', async () => {
    expect((await badge('ada/hard')).svg).toContain('hard: 20.0% org/thorough (custom endpoint)');
    expect((await badge('ada/hard', 'picky')).svg).toContain('95.0% picky (uploaded)');
    expect((await badge('ada/hard', 'unreleased')).svg).toContain('no ranked runs');
    expect((await badge('ada/unrun')).svg).toContain('no ranked runs');
  });

  test('of a private environment is that of an unknown one', async () => {
    expect(await badge('ada/secret')).toEqual({ ...(await badge('ada/unknown')), found: false });
  });

  test('is still an image once every version is yanked', async () => {
    const ref = parseRef(await publishTasks(bob, 1, { name: 'withdrawn' }));
    await setYanked(bob, { ...ref, version: '1.0.0' }, { yanked: true });
    expect((await badge(`${ref.owner}/withdrawn`)).svg).toContain('withdrawn: yanked');
  });

  test("keeps a model's name as text", async () => {
    const ref = await publishTasks(bob, 1);
    await boardRun(bob, ref, upload('<b>R&D\u0007', bob), [[1]]);
    expect((await badge(ref)).svg).toContain('&lt;b&gt;R&amp;D  (uploaded)');
  });
});
