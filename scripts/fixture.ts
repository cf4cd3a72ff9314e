// `npm run db:fixture` keeps a small hub as this release writes it, for later releases to open.
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { homedir, hostname } from 'node:os';
import { join, relative } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { db } from '@/lib/infra/db';
import { closeQueue } from '@/lib/infra/queue';
import { backUp } from '@/lib/launcher/backup/backup';
import { reachDatabase, withStops } from '@/lib/launcher/reach';
import { keptSecrets } from '@/lib/launcher/secrets';
import { version } from '@/package.json';
import { scratchFolder } from '@/tests/support/environments';
import { startHub } from '@/tests/support/hub';
import { compressed, forgetMachine, tarOf } from '@/tests/support/release/folder';
import { recordReads } from '@/tests/support/release/reads';
import { fillRelease, SETTINGS } from '@/tests/support/release/sample';
import { describeHub, rowCounts } from '@/tests/support/sample-hub';

const ROOT = join(import.meta.dirname, '..');
const FOLDER = join(ROOT, 'tests/fixtures/releases', version);
/** A shorter name of a machine or a folder would be found in any file. */
const SHORTEST_NAME = 5;

// A developer's own database, queue and bucket must not be used.
for (const name of Object.keys(process.env)) {
  if (/^(DATABASE_URL|REDIS_URL|ENVHUB_(?!BWRAP$|TOOLS_DIR$).*)$/.test(name)) delete process.env[name];
}
const dataDir = scratchFolder();
const settings = { ...SETTINGS, ENVHUB_DATA_DIR: dataDir, ENVHUB_AUDITS: 'publish', ENVHUB_LOG_LEVEL: 'error' };
const own = { variables: { ...process.env, ENVHUB_DATA_DIR: dataDir }, say: console.error };

/** This process fills the hub through its services, and the hub's own worker does the work. */
async function fill() {
  const hub = await startHub({ env: settings });
  const { secret } = keptSecrets(dataDir);
  const given = Object.entries({ ...settings, DATABASE_URL: hub.databaseUrl, ENVHUB_SECRET: secret });
  Object.assign(process.env, Object.fromEntries(given.filter(([, value]) => value)));
  try {
    const { sample, places } = await fillRelease();
    const reads = await recordReads({ url: hub.url, token: sample.token }, places);
    return { secret, sample, described: await describeHub(sample), reads };
  } catch (error) {
    console.error(hub.output());
    throw error;
  } finally {
    await closeQueue();
    await db().$disconnect();
    await hub.stop();
  }
}

const { reads, ...expected } = await fill();
const backup = join(scratchFolder(), 'hub.tar.gz');
const rows = await withStops(own, async (options) => {
  const url = await reachDatabase(dataDir, options);
  await forgetMachine(url);
  await backUp({ ...own, file: backup, secret: true, force: true });
  return rowCounts(url);
});
const empty = Object.keys(rows).filter((table) => rows[table] === 0);
if (empty.length > 0) throw new Error(`Give tests/support/release/sample.ts rows for ${empty.join(', ')}.`);

const [tar, archive] = [await tarOf(dataDir), await readFile(backup)];
const replies = reads.map((read) => `${JSON.stringify(read)}\n`).join('');
for (const name of [ROOT, dataDir, `${homedir()}/`, hostname()]) {
  if (name.length < SHORTEST_NAME || name === 'localhost') continue;
  if ([tar, gunzipSync(archive), replies].some((content) => content.includes(name))) {
    throw new Error(`The fixture would hold "${name}", which is this machine's.`);
  }
}

const files = {
  'data.tar.br': compressed(tar),
  'hub.tar.gz': archive,
  'replies.jsonl': replies,
  'expected.json': `${JSON.stringify({ ...expected, rows }, null, 2)}\n`,
};
await mkdir(FOLDER, { recursive: true });
for (const [name, content] of Object.entries(files)) {
  await writeFile(join(FOLDER, name), content);
  console.log(`Wrote ${relative(ROOT, join(FOLDER, name))}: ${Buffer.byteLength(content)} bytes.`);
}
console.log(`It has rows in all ${Object.keys(rows).length} tables, and ${reads.length} reads.`);
