// `npx tsx bench/search.ts [ENVIRONMENTS]`: what a page of the catalogue costs, beside one scan of the same texts for
// an exact word.
import { randomBytes } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { uniformInt } from 'pure-rand/distribution/uniformInt';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { table } from '@/lib/cli/output';
import { ANONYMOUS } from '@/lib/core/caller';
import { formatCount, formatSeconds } from '@/lib/core/format';
import { manifestSchema } from '@/lib/core/manifest';
import { db } from '@/lib/infra/db';
import { migrate } from '@/lib/infra/migrate';
import { listEnvironments } from '@/lib/services/registry/environments';
import type { EnvironmentQuery } from '@/lib/services/search/catalogue';
import { refreshCatalogue } from '@/lib/services/search/entries';
import { startThrowawayPostgres } from '@/tests/support/postgres';
import { median } from './quantiles';
import { makeVocabulary } from './vocabulary';

const ENVIRONMENTS = Number(process.argv[2] ?? 10_000);
const OWNERS = 500;
const VOCABULARY = 100_000;
const README_WORDS = 200;
const REPEATS = 7;

const random = xoroshiro128plus(1);
const between = (low: number, high: number): number => uniformInt(random, low, high);
const vocabulary = makeVocabulary(VOCABULARY, (limit) => between(0, limit - 1));

/** By Zipf's law, as in real text. */
function words(count: number): string[] {
  return Array.from(
    { length: count },
    () => vocabulary[Math.floor(VOCABULARY ** (between(0, 999_999) / 1e6)) - 1] ?? '',
  );
}

async function seed(): Promise<void> {
  const owners = Array.from({ length: OWNERS }, (_, n) => ({ id: `o${n}`, name: `owner${n}`, kind: 'user' as const }));
  await db().namespace.createMany({ data: owners });
  const all = Array.from({ length: ENVIRONMENTS }, (_, n) => ({
    id: `e${n}`,
    namespaceId: `o${n % OWNERS}`,
    name: [...words(2), n].join('-'),
    visibility: n % 10 === 0 ? ('private' as const) : ('public' as const),
  }));
  await db().environment.createMany({ data: all });
  const rest = {
    format: 1,
    dataset: { splits: { test: { file: 't.jsonl' } } },
    scoring: { rubric: [{ name: 'c', type: 'exact' }] },
  };
  await db().version.createMany({
    data: all.map(({ id, name }) => {
      const about = { version: '1.0.0', description: words(12).join(' '), tags: words(3), license: 'MIT' };
      return {
        ...about,
        id,
        environmentId: id,
        digest: id,
        harnessHash: '',
        scoringHash: '',
        manifest: JSON.stringify(manifestSchema.parse({ ...rest, ...about, name })),
        readme: words(README_WORDS).join(' '),
        splits: [{ name: 'test', hidden: false, tasks: 1 }],
      };
    }),
  });
  await db().$executeRaw`UPDATE "Environment" SET "latestVersionId" = id`;
  await db().$executeRaw`INSERT INTO "PullCount" SELECT id, length(readme) FROM "Version"`;
  await db().$executeRaw`ANALYZE`;
}

async function medianMs(work: () => Promise<unknown>): Promise<number> {
  const times = [];
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    const started = performance.now();
    await work();
    times.push(performance.now() - started);
  }
  return median(times);
}

async function report(): Promise<string> {
  await seed();
  const started = performance.now();
  await refreshCatalogue();
  const indexing = formatSeconds((performance.now() - started) / 1000);
  const [common = '', second = '', third = ''] = vocabulary;
  const rare = vocabulary.slice(2000).find((word) => word.length > 7) ?? '';
  const queries: [string, EnvironmentQuery][] = [
    ['No query', {}],
    ['By pulls', { sort: 'pulls' }],
    ['A rare word with a typo', { q: `${rare[1]}${rare[0]}${rare.slice(2)}` }],
    ['The three commonest words', { q: `${common} ${second} ${third}` }],
    ['One letter', { q: 'e' }],
  ];
  const rows = [];
  for (const [label, query] of queries) {
    const list = () => listEnvironments(ANONYMOUS, { ...query, limit: 30 });
    const { total } = await list();
    if (total === 0) throw new Error(`${label} found nothing.`);
    const scan = await medianMs(() =>
      db().version.count({ where: { readme: { contains: rare, mode: 'insensitive' } } }),
    );
    const ms = await medianMs(list);
    rows.push([label, formatCount(total), ms.toFixed(0), scan.toFixed(0), (ms / scan).toFixed(2)]);
  }
  const heading = `${formatCount(ENVIRONMENTS)} environments, indexed from nothing in ${indexing}`;
  return `${heading}\n${table(['QUERY', 'FOUND', 'MS', 'SCAN MS', 'RATIO'], rows)}`;
}

const postgres = await startThrowawayPostgres();
try {
  Object.assign(process.env, {
    DATABASE_URL: postgres.url,
    ENVHUB_DATA_DIR: tmpdir(),
    ENVHUB_LOG_LEVEL: 'error',
    ENVHUB_SECRET: randomBytes(32).toString('hex'),
  });
  await migrate(postgres.url, join(import.meta.dirname, '../prisma/migrations'));
  console.log(await report());
} finally {
  await db().$disconnect();
  await postgres.stop();
}
