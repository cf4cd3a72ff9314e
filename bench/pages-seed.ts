// Fills a hub. Two environments are really published and audited and one run is really made; SQL then copies their rows.
import { rmSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { call } from '@/lib/cli/client';
import { getAudit } from '@/lib/core/api/audits';
import { publishEnvironment } from '@/lib/core/api/registry';
import { createRun, getRun } from '@/lib/core/api/runs';
import { setupSchema } from '@/lib/core/setup';
import { isUnderWay } from '@/lib/core/under-way';
import { packFiles, readFolder } from '@/lib/formats/bundle/folder';
import type { SpawnedHub } from '@/lib/launcher/spawn';
import { setupHash } from '@/lib/services/runs/setup-hash';
import { PASSES, SMALL_TASKS, type Plan } from './pages-plan';
import { question, writeWorkload } from './workload';

const GIVE_UP_MS = 300_000;
const LEVELS = ['easy', 'medium', 'hard'];

type Credentials = { url: string; token: string };

async function until<Value>(read: () => Promise<Value>, done: (value: Value) => boolean): Promise<Value> {
  for (const started = Date.now(); Date.now() - started < GIVE_UP_MS; await sleep(200)) {
    const value = await read();
    if (done(value)) return value;
  }
  throw new Error('The hub did not finish an audit or a run in time.');
}

/** The model adds correctly, so it fails the tasks at odd positions, whose answer is one too high. */
async function publish(credentials: Credentials, name: string, tasks: number): Promise<void> {
  const folder = await writeWorkload(0);
  try {
    const rows = Array.from({ length: tasks }, (_, n) => ({
      question: question(n),
      answer: `Add the two shelves.\n#### ${n + (n % 97) + (n % 2)}`,
      level: LEVELS[n % LEVELS.length],
    }));
    await writeFile(join(folder, 'test.jsonl'), rows.map((row) => JSON.stringify(row)).join('\n'));
    const manifest = join(folder, 'envhub.yaml');
    await writeFile(manifest, (await readFile(manifest, 'utf8')).replace('name: bench', `name: ${name}`));
    const { files: packed } = await readFolder(folder);
    const upload = { contentType: 'application/gzip', data: () => packFiles(packed) };
    await call(publishEnvironment, { upload, query: { visibility: 'private' } }, credentials);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Gives the run's id. */
async function makeOriginals(credentials: Credentials, plan: Plan, baseUrl: string): Promise<string> {
  await publish(credentials, 'small', SMALL_TASKS);
  await publish(credentials, 'large', Math.max(...plan.environments.slice(0, 3).map(({ tasks }) => tasks)));
  const body = { environment: 'admin/small', model: 'instant', baseUrl, price: { input: 1, output: 4 } };
  const { id } = await call(createRun, { body }, credentials);
  const run = await until(
    () => call(getRun, { params: { id } }, credentials),
    ({ status }) => status !== 'running',
  );
  if (run.passRate !== 0.5) throw new Error(`The original run should pass half its tasks: ${JSON.stringify(run)}`);
  for (const name of ['small', 'large']) {
    await until(
      () => call(getAudit, { params: { owner: 'admin', name } }, credentials),
      (audit) => !isUnderWay(audit),
    );
  }
  return id;
}

/** Inserts a copy of each row named `original` in `from`, with some columns set otherwise. */
async function copy(client: pg.Client, table: string, from: string, changes: Record<string, string>): Promise<void> {
  const { fields } = await client.query(`SELECT * FROM "${table}" LIMIT 0`);
  const columns = fields.map(({ name }) => changes[name] ?? `original."${name}"`);
  await client.query(`INSERT INTO "${table}" SELECT ${columns.join(', ')} FROM ${from}`);
}

async function copyEnvironments(client: pg.Client, { owners, environments }: Plan): Promise<void> {
  await client.query(
    `WITH added AS (INSERT INTO "Namespace" (id, name, kind) SELECT name, name, 'user' FROM unnest($1::text[]) name
      ON CONFLICT DO NOTHING RETURNING id)
    INSERT INTO "User" (id, "namespaceId") SELECT id, id FROM added`,
    [owners],
  );
  await client.query(
    `CREATE TEMP TABLE env AS
    SELECT given.*, n.id AS "ownerId", source.id AS source, source."latestVersionId" AS "sourceVersion",
      now() - abs(hashtext(given.id) % 500000) * interval '1 minute' AS at
    FROM jsonb_to_recordset($1) AS given(id text, owner text, name text, visibility "Visibility", description text,
      readme text, tags text[], tasks int, stars int)
    JOIN "Namespace" n ON n.name = given.owner
    JOIN "Environment" source ON source.name = CASE WHEN tasks > ${SMALL_TASKS} THEN 'large' ELSE 'small' END`,
    [JSON.stringify(environments)],
  );
  await client.query('ANALYZE env');
  const ofVersion = (table: string): string =>
    `env JOIN "${table}" original ON original."versionId" = env."sourceVersion"`;
  await copy(client, 'Environment', 'env JOIN "Environment" original ON original.id = env.source', {
    ...{ id: 'env.id', namespaceId: 'env."ownerId"', name: 'env.name', visibility: 'env.visibility' },
    ...{ latestVersionId: 'env.id', createdAt: 'at', updatedAt: 'at' },
  });
  await copy(client, 'Version', 'env JOIN "Version" original ON original.id = env."sourceVersion"', {
    ...{
      id: 'env.id',
      environmentId: 'env.id',
      description: 'env.description',
      readme: 'env.readme',
      tags: 'env.tags',
    },
    manifest: `manifest::jsonb || jsonb_build_object('name', env.name, 'description', env.description, 'tags', env.tags)`,
    splits: `jsonb_set(splits, '{0,tasks}', to_jsonb(env.tasks))`,
  });
  await copy(client, 'VersionFile', ofVersion('VersionFile'), { versionId: 'env.id' });
  await copy(client, 'Audit', ofVersion('Audit'), { id: `env.id || '-' || number`, versionId: 'env.id' });

  const hashOf = (column: string): string => `encode(sha256((env.id || ${column})::bytea), 'hex')`;
  const tasks = `env, generate_series(0, env.tasks - 1) place,
    LATERAL (SELECT * FROM "VersionTask" WHERE "versionId" = env."sourceVersion" AND split = 'test' AND position = place OFFSET 0)`;
  await copy(client, 'Task', `${tasks} listed JOIN "Task" original ON original.hash = listed."taskHash"`, {
    hash: hashOf('original.hash'),
  });
  await copy(client, 'VersionTask', `${tasks} original`, { versionId: 'env.id', taskHash: hashOf('"taskHash"') });
  await client.query(`
    INSERT INTO "Star" ("userId", "environmentId")
    SELECT star.id, env.id FROM env, LATERAL (SELECT id FROM "User" LIMIT env.stars) star;
    INSERT INTO "PullCount" SELECT id, 1 + stars * 20 + abs(hashtext(id) % 20) FROM env`);
}

async function copyRuns(client: pg.Client, { environments }: Plan, runId: string): Promise<void> {
  const { rows } = await client.query<{ setup: unknown }>('SELECT setup FROM "Run" WHERE id = $1', [runId]);
  const original = setupSchema.parse(rows[0]?.setup);
  const runs = environments.flatMap(({ id: env, runs }) =>
    runs.map((run) => {
      const setup = setupSchema.parse({ ...original, agent: { ...original.agent, model: run.model } });
      return { ...run, env, setup, hash: setupHash(setup) };
    }),
  );
  await client.query(
    `CREATE TEMP TABLE run AS SELECT * FROM jsonb_to_recordset($1) AS given(id text, env text, model text, tasks int,
      trials int, skill int, seed int, visibility "Visibility", setup jsonb, hash text)`,
    [JSON.stringify(runs)],
  );
  await client.query(`
    CREATE TEMP TABLE cell AS
    SELECT run.id || '-' || position || '-' || trial AS id, run.id AS run, position, trial, ${PASSES} AS passes
    FROM run, generate_series(0, run.tasks - 1) position, generate_series(1, run.trials) trial;
    CREATE TEMP TABLE example AS
    SELECT DISTINCT ON (passed) passed AS passes, "rolloutId" AS rollout, id AS grading FROM "Grading"
    WHERE starts_with("rolloutId", '${runId}');
    ANALYZE run, cell, example`);
  await copy(client, 'Run', `run JOIN env ON env.id = run.env JOIN "Run" original ON original.id = '${runId}'`, {
    ...{ id: 'run.id', ownerId: 'env."ownerId"', versionId: 'env.id', visibility: 'run.visibility' },
    ...{ setup: 'run.setup', setupHash: 'run.hash', model: 'run.model', taskCount: 'run.tasks', trials: 'run.trials' },
    ...{ figures: 'NULL', figuresRevision: 'NULL', createdAt: `at + run.seed * interval '1 millisecond'` },
  });
  const like = (table: string, on: string): string =>
    `cell JOIN example USING (passes) JOIN "${table}" original ON ${on}`;
  await copy(client, 'Rollout', like('Rollout', 'original.id = example.rollout'), {
    id: 'cell.id',
    runId: 'cell.run',
    position: 'cell.position',
    trial: 'cell.trial',
    eventCount: '0',
  });
  await copy(client, 'Grading', like('Grading', 'original.id = example.grading'), {
    id: `cell.id || '-1'`,
    rolloutId: 'cell.id',
  });
  await copy(client, 'Score', like('Score', 'original."gradingId" = example.grading'), {
    gradingId: `cell.id || '-1'`,
  });
}

/** No figure, no search entry and no transcript is seeded: the hub derives the first two, and these pages read no transcript. */
export async function seedHub(hub: SpawnedHub, plan: Plan, baseUrl: string): Promise<void> {
  const runId = await makeOriginals({ url: hub.url, token: hub.adminToken }, plan, baseUrl);
  const client = new pg.Client({ connectionString: hub.databaseUrl });
  await client.connect();
  try {
    // Without foreign keys' checks, which would take most of the time.
    await client.query(`SET session_replication_role = replica; SET jit = off; SET temp_buffers = '128MB'; BEGIN`);
    await copyEnvironments(client, plan);
    await copyRuns(client, plan, runId);
    // With triggers, so that the hub notices.
    await client.query(`SET session_replication_role = origin;
      UPDATE "Environment" SET name = name WHERE id = 'e0'; UPDATE "Run" SET model = model WHERE id = 'r0'; COMMIT`);
    await client.query('VACUUM ANALYZE');
    await client.query('CHECKPOINT');
  } finally {
    await client.end();
  }
}
