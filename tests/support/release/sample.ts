// What a release's fixture holds: the sample hub, and all that needs a real worker with its sandboxes.
import { importQuerySchema } from '@/lib/core/api/uploads';
import { parseRef, rolloutId } from '@/lib/core/names';
import { config } from '@/lib/infra/config';
import { db } from '@/lib/infra/db';
import { callerForToken } from '@/lib/services/accounts/callers';
import { userForIdentity } from '@/lib/services/accounts/signup';
import { takeDown } from '@/lib/services/admin/takedowns';
import { addEval } from '@/lib/services/curricula/evals';
import { createJob } from '@/lib/services/curricula/jobs';
import { expireTranscripts } from '@/lib/services/expiry/transcripts';
import { startGrowth } from '@/lib/services/growths/start';
import { createModel } from '@/lib/services/models/saved';
import { findDistribution } from '@/lib/services/python/distributions';
import { resolveVersion } from '@/lib/services/registry/resolve';
import { createRun } from '@/lib/services/runs/create';
import { setSecret } from '@/lib/services/teams/secrets';
import { admitRollouts } from '@/lib/services/training/admission';
import { addBatch, openUpload } from '@/lib/services/uploads/batches';
import { importResults } from '@/lib/services/uploads/import';
import { changeWebhook } from '@/lib/services/webhooks/webhooks';
import type { UserCaller } from '@/lib/core/caller';
import { bytesOf } from '../drafts';
import { publishEnvironment, sums } from '../environments';
import { marks } from '../judge';
import { startModelServer, type ModelAnswer, type ModelCall } from '../model-server';
import { legacyRollout, pythonPackage } from '../packages';
import { png } from '../pictures';
import { addSample, idle, PROVIDER_KEY, type Sample } from '../sample-hub';
import type { Place } from './reads';

/** A build runs out of time before it can reach a registry. */
export const SETTINGS = { ENVHUB_STARTERS: 'none', ENVHUB_BUILD_SECONDS: '0.001', ENVHUB_ADMIN_TOKEN: undefined };

export const OWNERS_SECRET = 'the secret of an owner';

/** Its hidden tasks come from the hub's seed key, and only a reply that is its owner's secret scores. */
export const GENERATED = {
  'envhub.yaml': sums({
    name: 'made',
    secrets: ['PASSPHRASE'],
    dataset: {
      generator: { file: 'make.js' },
      splits: {
        test: { file: 'data/test.jsonl' },
        held: { file: 'held.jsonl', hidden: true, generate: { tasks: 3 } },
      },
    },
    scoring: { rubric: [{ name: 'knows', type: 'script', file: 'knows.js' }] },
  })['envhub.yaml']!,
  'data/test.jsonl': [{ id: 't1', question: 'What is the passphrase?', answer: 'unknown' }],
  'make.js': "exports.generate = ({ seed }) => ({ prompt: 'Say ' + seed, answer: String(seed) });\n",
  'knows.js': 'exports.score = ({ reply }) => reply === process.env.PASSPHRASE;\n',
};

const PICTURE = png(7);
const TERMINAL = sums(
  {
    name: 'terminal',
    dataset: { images: ['figure'], splits: { test: { file: 'data/test.jsonl' } } },
    harness: { tools: [{ type: 'terminal', files: 'start' }] },
    scoring: {
      rubric: [
        { name: 'correct', type: 'contains' },
        { name: 'polite', type: 'judge', model: 'judge', checklist: ['It is polite.'], weight: 0 },
      ],
    },
  },
  {
    'data/test.jsonl': [{ id: 't1', question: 'Look around', figure: 'grey.png', answer: 'done' }],
    'grey.png': PICTURE.bytes,
    'start/clue.txt': 'A clue\n',
  },
);

function answer({ model, prompt, messages }: ModelCall): ModelAnswer {
  if (model === 'refused') return { status: 401, body: { error: { message: 'Bad key' } } };
  if (model === 'proposer' && !prompt.startsWith('Ann'))
    return '{"question": "Ann has 20 pens and buys 31.", "answer": "51"}';
  if (model === 'judge') return marks(true);
  if (model !== 'agent') return '51';
  if (messages.at(-1)!.role === 'tool') return { content: 'done', reasoning: 'It is written.' };
  return { toolCalls: [{ id: 'c1', name: 'bash', arguments: { command: 'cat clue.txt | tee notes.txt' } }] };
}

/** Gives a run whose transcript has expired. */
async function addExpired(ana: UserCaller, environment: string, models: object): Promise<string> {
  const { id } = await createRun(ana, { environment, model: 'agent', ...models });
  await idle();
  await db().run.update({ where: { id }, data: { finishedAt: new Date(0) } });
  config().ENVHUB_TRANSCRIPT_DAYS = 1;
  await expireTranscripts();
  return id;
}

async function addUploads(ana: UserCaller): Promise<string> {
  const tiny = parseRef(await publishEnvironment(ana, pythonPackage()));
  await findDistribution(ana, tiny);
  const upload = await openUpload(ana, tiny, { model: 'elsewhere', owner: undefined, visibility: 'private' });
  await addBatch(ana, upload.id, `${JSON.stringify(legacyRollout(0, 1))}\n`);
  // Enough rollouts for their figures to be stored, in an environment that has only results.
  const rows = Array.from({ length: 1001 }, (_, n) => `t${n % 91},${Number(n % 3 === 0)}\n`);
  const query = importQuerySchema.parse({ fileName: 'many.csv', model: 'elsewhere' });
  const { runs } = await importResults(
    ana,
    parseRef('ana/uploaded'),
    bytesOf(`task_id,reward\n${rows.join('')}`),
    query,
  );
  return runs[0]!.id;
}

async function addRest({ token, ref, runId }: Sample, baseUrl: string): Promise<Place[]> {
  const ana = await callerForToken(token);
  if (ana.kind !== 'user') throw new Error("The token is no user's.");
  const at = { baseUrl, apiKey: PROVIDER_KEY };
  await userForIdentity({ provider: 'github', subject: '1', nickname: 'cy' });
  await setSecret(ana, { owner: 'ana' }, 'PASSPHRASE', OWNERS_SECRET);
  const made = await publishEnvironment(ana, GENERATED, 'private');
  const broken = [
    { id: 't1', question: 'One?', answer: '1', right: '1' },
    { id: 't2', question: 'Two?', answer: '2', right: '3' },
  ];
  const scoring = { reference: '{right}', rubric: [{ name: 'correct', type: 'number' }] };
  await publishEnvironment(ana, sums({ name: 'broken', scoring }, { 'data/test.jsonl': broken }));

  const terminal = await publishEnvironment(ana, TERMINAL);
  const judge = { judge: { model: 'judge', ...at } };
  const expired = await addExpired(ana, terminal, { ...at, ...judge });
  const rateLimit = { requestsPerMinute: 6000 };
  const paced = await createModel(ana, { provider: 'openai', model: 'agent', ...at, rateLimit });
  const played = await createRun(ana, { environment: terminal, model: paced.id, ...judge });
  const paused = await createRun(ana, { environment: ref, model: 'refused', ...at });
  const proposer = { model: 'proposer', ...at };
  const growth = await startGrowth(ana, parseRef(ref), { run: runId, proposer, variants: 1, direction: 'harder' });
  const job = await createJob(ana, { name: 'stream', sources: [{ environment: made, heldOut: 'test' }] });
  await addEval(ana, job.id, (await createRun(ana, { environment: made, split: 'test', model: 'pupil', ...at })).id, 1);
  await admitRollouts(ana.namespaceId, await resolveVersion(ana, parseRef(ref)), 8);
  const large = await addUploads(ana);
  await idle();
  await takeDown(ana, parseRef('ana/broken'), 'It is broken.');
  // Whoever opens the fixture must send nothing to the port that the receiver had.
  const webhook = await db().webhook.findFirstOrThrow();
  await changeWebhook(ana, { owner: 'ana', id: webhook.id }, { active: false });

  const byId = (paths: RegExp, { id }: { id: string }, query = {}): Place => ({ paths, params: { id }, query });
  const environment = (name: string, paths: RegExp): Place => ({ paths, params: { owner: 'ana', name } });
  const small = await db().run.findMany({ where: { origin: { not: 'baseline' }, id: { notIn: [runId, large] } } });
  const [{ name: artifact }] = await db().$queryRaw<[{ name: string }]>`
    SELECT data::json->>'name' AS name FROM "Event" WHERE data LIKE '%"type":"artifact"%' LIMIT 1`;
  return [
    { paths: /^[^{]*$/, query: { a: runId, b: runId } },
    { ...environment('sums', /^\/environments\//), query: { version: '1.0.0', id: 't1', path: 'bytes.bin' } },
    environment('sums', /\{name\}\/diff/),
    ...['made', 'terminal'].map((name) => environment(name, /\{name\}\/(tasks|files|audit)$/)),
    ...['tiny-sums', 'uploaded', 'broken'].map((name) =>
      environment(name, /^\/environments\/.*\{name\}(\/versions)?$/),
    ),
    environment('maths', /^\/collections\//),
    { paths: /^\/(teams\/|\w+\/\{owner\}$)/, params: { team: 'lab', owner: 'lab' } },
    { paths: /^\/\w+\/\{owner\}$/, params: { owner: 'ana' } },
    byId(/^\/runs\/\{/, { id: runId }, { q: 'newline', positions: '0' }),
    byId(/^\/runs\/\{id\}(\/dashboard)?$/, { id: large }),
    ...small.map((run) => byId(/^\/runs\/\{id\}(\/rollouts|\/changes)?$/, run)),
    ...[runId, expired, paused.id].map((id) => byId(/^\/rollouts\/\{id\}(\/flags)?$/, { id: rolloutId(id, 0, 1) })),
    {
      paths: /^\/rollouts\//,
      params: { id: rolloutId(played.id, 0, 1), hash: PICTURE.hash },
      query: { name: artifact },
    },
    byId(/^\/drafts\//, await db().draft.findFirstOrThrow(), { path: 'README.md' }),
    byId(/^\/threads\//, await db().thread.findFirstOrThrow()),
    byId(/^\/scans\//, await db().scan.findFirstOrThrow()),
    byId(/^\/subsets\//, await db().subset.findFirstOrThrow()),
    ...(await db().trainingJob.findMany()).map((each) => byId(/^\/training-jobs\//, each)),
    byId(/^\/growths\//, growth),
  ];
}

/** Needs the settings of a hub that is running. Gives the places where its API shows what it holds. */
export async function fillRelease(): Promise<{ sample: Sample; places: Place[] }> {
  const model = await startModelServer(answer);
  try {
    return await addSample(async (sample) => ({ sample, places: await addRest(sample, model.url) }));
  } finally {
    await model.stop();
  }
}
