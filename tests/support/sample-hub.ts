// Fills a hub through its services, with rows in as many tables as need no sandbox, and describes what a hub holds.
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { createSandboxes } from '@/lib/adapters/sandboxes';
import { importQuerySchema } from '@/lib/core/api/uploads';
import { scopeSchema } from '@/lib/core/caller';
import { parseRef, rolloutId } from '@/lib/core/names';
import { messagesOf } from '@/lib/core/transcript';
import { readDraftBlob } from '@/lib/infra/blobs';
import { db } from '@/lib/infra/db';
import { hashPassword } from '@/lib/infra/passwords';
import { unseal } from '@/lib/infra/secrets';
import { withClient } from '@/lib/launcher/backup/tables';
import { callerForToken } from '@/lib/services/accounts/callers';
import { createInvitation } from '@/lib/services/accounts/invitations';
import { startSession } from '@/lib/services/accounts/sessions';
import { createToken } from '@/lib/services/accounts/tokens';
import { setDefaultQuotas } from '@/lib/services/admin/quotas';
import { createPasswordReset } from '@/lib/services/admin/resets';
import { startAuditor } from '@/lib/services/audits/auditor';
import { startAudit } from '@/lib/services/audits/control';
import { quarantineTasks } from '@/lib/services/audits/quarantine';
import { addCollection } from '@/lib/services/collections/collections';
import { addComment } from '@/lib/services/community/comments';
import { forkEnvironment } from '@/lib/services/community/forks';
import { setStar } from '@/lib/services/community/stars';
import { startThread } from '@/lib/services/community/threads';
import { drawGroups } from '@/lib/services/curricula/draw';
import { createJob } from '@/lib/services/curricula/jobs';
import { reportRewards } from '@/lib/services/curricula/report';
import { createDraft } from '@/lib/services/drafts/start';
import { flagRollout, reviewRollout } from '@/lib/services/flags/cases';
import { startScan } from '@/lib/services/flags/scans';
import { addControl } from '@/lib/services/hacks/maintain';
import { addEndpoint } from '@/lib/services/models/endpoints';
import { createModel } from '@/lib/services/models/saved';
import { downloadArchive, listFiles, readFile } from '@/lib/services/registry/files';
import { keepSeedKey } from '@/lib/services/registry/seed-key';
import { createRun } from '@/lib/services/runs/create';
import { getRun } from '@/lib/services/runs/read';
import { getRollout, listRollouts } from '@/lib/services/runs/rollouts';
import { refreshCatalogue } from '@/lib/services/search/entries';
import { freezeSubset } from '@/lib/services/subsets/freeze';
import { createTeamInvitation } from '@/lib/services/teams/invitations';
import { setSecret } from '@/lib/services/teams/secrets';
import { createTeam } from '@/lib/services/teams/teams';
import { createTeamToken } from '@/lib/services/teams/tokens';
import { importResults } from '@/lib/services/uploads/import';
import { regradeRuns } from '@/lib/services/versions/regrade';
import { createWebhook } from '@/lib/services/webhooks/webhooks';
import { startWorker } from '@/lib/services/work/worker';
import { bytesOf } from './drafts';
import { publishEnvironment, sums } from './environments';
import { startModelServer } from './model-server';
import { createUser } from './users';

export const PROVIDER_KEY = 'sample-provider-key';
export const PASSWORD = 'a sample password';
/** What COPY escapes, and what a text column cannot hold unless it is escaped first. */
export const AWKWARD = 'tab\t newline\n return\r backslash \\N \\. NUL \0 é 漢 🙂';

const ORIGIN = 'http://127.0.0.1:3000';
const FILES = { 'README.md': '# Sums\n', 'bytes.bin': Buffer.from([0, 255, 10, 92]) };
const SETTLE_MS = 180_000;

/** What it takes to find one's way around the hub again. */
export interface Sample {
  token: string;
  ref: string;
  runId: string;
}

export async function idle(): Promise<void> {
  const busy = (): Promise<unknown[]> => db().$queryRaw`
    SELECT 1 FROM "Run" WHERE status = 'running' UNION ALL SELECT 1 FROM "Scan" WHERE status IN ('queued', 'running')
    UNION ALL SELECT 1 FROM "Audit" WHERE status IN ('queued', 'running')
    UNION ALL SELECT 1 FROM "Growth" WHERE status IN ('queued', 'running')
    UNION ALL SELECT 1 FROM "ImageBuild" WHERE status IN ('queued', 'building')`;
  for (const deadline = Date.now() + SETTLE_MS; (await busy()).length > 0; await sleep(50)) {
    if (Date.now() > deadline) throw new Error("The sample hub's work did not end.");
  }
}

async function addAccounts(): Promise<string> {
  const admin = await createUser({ name: 'ana', admin: true });
  await db().user.update({ where: { id: admin.userId }, data: { passwordHash: await hashPassword(PASSWORD) } });
  await createUser({ name: 'ben' });
  await createPasswordReset(admin, 'ben', ORIGIN);
  await startSession(admin.userId);
  await createInvitation(admin, { note: 'For Cy', expiresInDays: 7 }, ORIGIN);
  await setDefaultQuotas(admin, {});
  await createTeam(admin, { name: 'lab', description: 'A team' });
  const { token } = await createToken(admin, { name: 'sample', scopes: scopeSchema.options });
  const member = await callerForToken(token);
  await createTeamToken(member, 'lab', { name: 'ci', role: 'reader', scopes: ['read'] });
  await createTeamInvitation(member, 'lab', { role: 'reader', note: '', expiresInDays: 7, maxUses: 1 }, ORIGIN);
  await setSecret(member, { owner: 'lab' }, 'SEARCH_KEY', 'a sample secret');
  await keepSeedKey();
  return token;
}

async function addWork(token: string, baseUrl: string): Promise<Sample> {
  const ana = await callerForToken(token);
  if (ana.kind !== 'user') throw new Error("The token is no user's.");
  const ref = await publishEnvironment(ana, sums({}, FILES));
  const [version, environment] = [parseRef(ref), parseRef('ana/sums')];
  await addEndpoint(ana, baseUrl);
  await createWebhook(ana, 'ana', { url: `${baseUrl}/hook` });
  const saved = {
    provider: 'openai',
    baseUrl,
    model: 'scripted',
    apiKey: PROVIDER_KEY,
    price: { input: 1, output: 3 },
  } as const;
  const { id: modelId } = await createModel(ana, saved);
  const { id: runId } = await createRun(ana, { environment: ref, model: modelId, trials: 4, concurrency: 1 });
  await startAudit(ana, version);
  await idle();

  const hack = rolloutId(runId, 0, 1);
  await flagRollout(ana, hack, { note: 'It guessed.' });
  await reviewRollout(ana, hack, { decision: 'confirmed', note: 'So it did.' });
  await addControl(ana, hack, { share: true });
  await startScan(ana, runId, { question: 'Did it guess?', reader: { model: modelId } });
  await freezeSubset(ana, version, { name: 'all', band: '0:1', run: runId });
  const job = await createJob(ana, { name: 'job', sources: [{ environment: ref, split: 'test' }] });
  const { groups } = await drawGroups(ana, job.id, { count: 2 });
  await reportRewards(ana, job.id, { groups: groups.map(({ id }) => ({ id, rewards: [0, 1] })) });
  await importResults(
    ana,
    version,
    bytesOf('task_id,reward\nt1,1\nt2,0\nt3,0.5\n'),
    importQuerySchema.parse({ fileName: 'results.csv', model: 'elsewhere' }),
  );
  await quarantineTasks(ana, version, { tasks: ['t3'], reason: 'Too easy' });
  await setStar(ana, environment, true);
  await addComment(ana, (await startThread(ana, environment, { title: 'Thanks', body: 'It works.' })).id, 'Good.');
  await addCollection(ana, { name: 'maths', description: '', visibility: 'public', environments: ['ana/sums'] });
  await forkEnvironment(ana, version, { owner: 'lab' });
  await createDraft(ana, { from: ref });
  await buffer((await downloadArchive(ana, version)).content);
  const rescored = { version: '1.1.0', scoring: { rubric: [{ name: 'holds', type: 'contains' }] } };
  await regradeRuns(ana, parseRef(await publishEnvironment(ana, sums(rescored, FILES))));
  await idle();
  await refreshCatalogue();
  return { token, ref, runId };
}

/** Needs a worker, and settings under which runs may call loopback. The sample's model answers until `then` ends. */
export async function addSample<Result>(then: (sample: Sample) => Promise<Result> | Result): Promise<Result> {
  let calls = 0;
  const model = await startModelServer(({ prompt }) => {
    const n = /^What is (\d+)/.exec(prompt)?.[1];
    return n ? `${AWKWARD}\n${2 * Number(n) + Number(calls++ % 5 === 4)}` : 'It added.\nVERDICT: NO';
  });
  try {
    return await then(await addWork(await addAccounts(), model.url));
  } finally {
    await model.stop();
  }
}

/** With a worker in this process. */
export async function fillHub(): Promise<Sample> {
  const sandboxes = createSandboxes();
  const [worker, auditor] = [await startWorker(sandboxes), await startAuditor(sandboxes)];
  return addSample((sample) => sample).finally(() => Promise.all([worker.stop(), auditor.stop()]));
}

/** Workers and their reports are no part of a hub's data. */
export function rowCounts(url: string): Promise<Record<string, number>> {
  return withClient(url, async (client) => {
    const counts: Record<string, number> = {};
    const tables = await client.query(`SELECT relname AS name FROM pg_class
      WHERE relkind = 'r' AND relpersistence = 'p' AND relname ~ '^[A-Z]' AND relname <> 'Worker' ORDER BY 1`);
    for (const { name } of tables.rows)
      counts[name] = (await client.query(`SELECT count(*)::int FROM "${name}"`)).rows[0].count;
    return counts;
  });
}

/** Reads the hub as its users would, and so also its blobs and what is sealed. */
export async function describeHub({ token, ref, runId }: Sample) {
  const [caller, version] = [await callerForToken(token), parseRef(ref)];
  const { digest, files } = await listFiles(caller, version);
  const { passRate, meanReward, interval, costUsd } = await getRun(caller, runId);
  const { rollouts } = await listRollouts(caller, runId);
  const model = await db().model.findFirstOrThrow({ where: { name: 'scripted' } });
  const draft = await db().draftFile.findFirstOrThrow({ where: { path: 'README.md' } });
  const contents: Record<string, string> = {};
  for (const { path } of files)
    contents[path] = (await buffer((await readFile(caller, version, path)).content)).toString('base64');
  return {
    digest,
    contents,
    run: { passRate, meanReward, interval, costUsd, rewards: rollouts.map(({ reward }) => reward) },
    reply: messagesOf((await getRollout(caller, rolloutId(runId, 1, 1))).events).at(-1)?.content,
    providerKey: unseal(model.sealedKey ?? '', model.baseUrl),
    draftReadme: (await readDraftBlob(draft.draftId, draft.hash)).toString(),
  };
}
