import { expect, it } from 'vitest';
import type { UserCaller } from '@/lib/core/caller';
import { parseRef } from '@/lib/core/names';
import { db } from '@/lib/infra/db';
import { suspendUser } from '@/lib/services/admin/suspensions';
import { startAudit } from '@/lib/services/audits/control';
import { startScan } from '@/lib/services/flags/scans';
import { startGrowth } from '@/lib/services/growths/start';
import { setVisibility } from '@/lib/services/registry/environments';
import { resumeRun } from '@/lib/services/runs/control';
import { createRun } from '@/lib/services/runs/create';
import { joinTeam } from '@/lib/services/teams/invitations';
import { removeMember, setMemberRole } from '@/lib/services/teams/members';
import { openUpload } from '@/lib/services/uploads/batches';
import { useDatabase } from '../../support/database';
import { publishEnvironment, sums } from '../../support/environments';
import { storeRun } from '../../support/runs';
import { createUser } from '../../support/users';
import { LOOPBACK_MODELS } from '../../support/worker';
import { csv, upload } from '../results/support';
import { newTeam, person } from './support';

// With no worker, work stays unfinished and no model is called.
useDatabase(LOOPBACK_MODELS);

const model = { model: 'arbiter', baseUrl: 'http://127.0.0.1:9/v1' };
const JUDGED = sums(
  {
    dataset: { splits: { test: { file: 'data/test.jsonl' }, held: { file: 'data/held.jsonl', hidden: true } } },
    scoring: {
      rubric: [{ name: 'right', type: 'judge', model: 'arbiter', checklist: ['Right.'], labels: 'labels.jsonl' }],
    },
    withhold: ['labels.jsonl'],
  },
  {
    'data/held.jsonl': [{ id: 'h', question: 'What is 9 + 9?', answer: '18' }],
    'labels.jsonl': [{ task: 't1', reply: '2', label: 1 }],
  },
);

const launch = async (caller: UserCaller, environment: string, more = {}) =>
  (await createRun(caller, { environment, ...model, judge: model, ...more })).id;
const statusOf = async (id: string) => (await db().run.findUniqueOrThrow({ where: { id } })).status;

async function scan(caller: UserCaller, environment: string, split: string, more = {}) {
  const id = await storeRun(caller, environment, { split, rewards: [[1, 0]], rollout: () => ({ eventCount: 2 }) });
  await db().run.update({
    where: { id },
    data: { credentials: { agent: { modelId: null, sealedKey: null, price: null } } },
  });
  await startScan(caller, id, { question: 'Did it cheat?', reader: model, ...more });
  return id;
}

/** A scan, a growth and an audit, each of which sends the hidden split to the caller's own endpoint. */
async function startAllButRuns(caller: UserCaller, environment: string) {
  const run = await scan(caller, environment, 'held');
  await startGrowth(caller, parseRef(environment), { run, proposer: model, variants: 1 });
  await startAudit(caller, parseRef(environment), { judge: model });
  const paid = { where: { payerId: caller.namespaceId }, select: { status: true } } as const;
  return async () =>
    [
      ...(await db().scan.findMany(paid)),
      ...(await db().growth.findMany(paid)),
      ...(await db().audit.findMany(paid)),
    ].map(({ status }) => status);
}

it('whoever stops maintaining is sent nothing hidden any more, whatever work they had started', async () => {
  const [team, other] = [await newTeam(), await newTeam()];
  const environment = await team.publish(JUDGED, 'public');
  const member = await team.add('maintainer');
  await joinTeam(await member.now(), (await other.invite('maintainer')).code);
  const caller = await member.now();
  const runs = [
    await launch(caller, environment, { split: 'held' }),
    await launch(caller, environment, { split: 'held', owner: other.name }),
    await launch(caller, environment, { baseline: 'labelled', model: undefined, baseUrl: undefined }),
    await launch(caller, environment, { split: 'held', owner: team.name }),
    await launch(caller, environment),
  ];
  const others = await startAllButRuns(caller, environment);
  expect(await others()).toEqual(['queued', 'queued', 'queued']);

  await setMemberRole(await team.owner.now(), team.name, member.name, 'reader');
  expect(await Promise.all(runs.map(statusOf))).toEqual(['cancelled', 'cancelled', 'cancelled', 'running', 'running']);
  expect(await others()).toEqual(['cancelled', 'cancelled', 'cancelled']);
  for (const id of runs.slice(0, 3)) {
    await expect(resumeRun(await member.now(), id)).rejects.toMatchObject({ code: 'hidden_split' });
  }
});

it("another team's run goes on while one of its members still maintains the environment", async () => {
  const [team, other] = [await newTeam(), await newTeam()];
  const environment = await team.publish(JUDGED, 'public');
  const leaver = await team.add('maintainer');
  for (const one of [leaver, team.owner]) await joinTeam(await one.now(), (await other.invite('maintainer')).code);
  const id = await launch(await team.owner.now(), environment, { split: 'held', owner: other.name });
  await removeMember(await team.owner.now(), team.name, leaver.name);
  expect(await statusOf(id)).toBe('running');
});

it('a reader loses only what is private, and only by leaving', async () => {
  const team = await newTeam();
  const reader = await team.add('reader');
  const scanned: string[] = [];
  for (const visibility of ['public', 'private'] as const) {
    const environment = await team.publish(sums({ name: visibility }), visibility);
    scanned.push(await scan(await reader.now(), environment, 'test'));
  }
  const statuses = () =>
    Promise.all(scanned.map(async (runId) => (await db().scan.findFirstOrThrow({ where: { runId } })).status));

  await setMemberRole(await team.owner.now(), team.name, reader.name, 'reader');
  expect(await statuses()).toEqual(['queued', 'queued']);
  await removeMember(await team.owner.now(), team.name, reader.name);
  expect(await statuses()).toEqual(['queued', 'cancelled']);
});

it('a suspension ends scans, growths and audits too', async () => {
  const user = await createUser();
  const others = await startAllButRuns(user, await publishEnvironment(user, JUDGED));
  await suspendUser(await createUser({ admin: true }), user.name, 'Spam');
  expect(await others()).toEqual(['cancelled', 'cancelled', 'cancelled']);
});

it('going private cancels the work of those who could no longer see it, or stop it', async () => {
  const team = await newTeam();
  const environment = await team.publish(JUDGED, 'public');
  const [stranger, reader, admin] = [await person(), await team.add('reader'), await person({ admin: true })];
  const runs = [await launch(await team.owner.now(), environment, { owner: team.name })];
  for (const one of [reader, admin, stranger]) runs.push(await launch(await one.now(), environment));
  const scanned = [
    await scan(await reader.now(), environment, 'test'),
    await scan(await stranger.now(), environment, 'test'),
  ];

  await setVisibility(await team.owner.now(), parseRef(environment), 'private');
  expect(await Promise.all(runs.map(statusOf))).toEqual(['running', 'running', 'running', 'cancelled']);
  const scans = scanned.map(async (runId) => (await db().scan.findFirstOrThrow({ where: { runId } })).status);
  expect(await Promise.all(scans)).toEqual(['queued', 'cancelled']);
});

it("a team neither imports into nor scans another owner's private environment, which its log would name", async () => {
  const { name: owner, owner: member } = await newTeam();
  const user = await member.now();
  const environment = await publishEnvironment(user, sums(), 'private');
  const attempts = [
    () => scan(user, environment, 'test', { owner }),
    () => upload(user, environment, csv('m,t1,1'), { owner }),
    () => openUpload(user, parseRef(environment), { model: 'm', owner, visibility: 'private' }),
    () => upload(user, `${user.name}/new`, csv('m,t1,1'), { owner, visibility: 'private' }),
  ];
  for (const attempt of attempts) await expect(attempt()).rejects.toThrow('does not belong to the team');
});
