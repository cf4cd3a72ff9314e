import { createHmac } from 'node:crypto';
import { afterEach, describe, expect, onTestFinished, test } from 'vitest';
import { createSandboxes } from '@/lib/adapters/sandboxes';
import type { WebhookEvent } from '@/lib/core/api/webhooks';
import type { UserCaller } from '@/lib/core/caller';
import { parseRef } from '@/lib/core/names';
import { db } from '@/lib/infra/db';
import { suspendUser } from '@/lib/services/admin/suspensions';
import { takeDown } from '@/lib/services/admin/takedowns';
import { startAuditor } from '@/lib/services/audits/auditor';
import { cancelAudit, startAudit } from '@/lib/services/audits/control';
import { claimAudit, ended, sweepAudits } from '@/lib/services/audits/queueing';
import { Recorder } from '@/lib/services/audits/recorder';
import { setVisibility } from '@/lib/services/registry/environments';
import { cancelRun, resumeRun } from '@/lib/services/runs/control';
import { createRun } from '@/lib/services/runs/create';
import { listActivity } from '@/lib/services/teams/activity-log';
import { forgetOldDeliveries, startCourier } from '@/lib/services/webhooks/courier';
import { listDeliveries, pingWebhook, redeliver } from '@/lib/services/webhooks/deliveries';
import { claimDelivery, sendDelivery } from '@/lib/services/webhooks/send';
import * as webhooks from '@/lib/services/webhooks/webhooks';
import { MAX_LOSSES } from '@/lib/services/work/row-lease';
import { startWorker } from '@/lib/services/work/worker';
import { useDatabase } from '../support/database';
import { publishEnvironment, sums } from '../support/environments';
import { startReceiver } from '../support/receiver';
import { createUser } from '../support/users';
import { LOOPBACK_MODELS, settled } from '../support/worker';
import { upload } from './results/support';
import { newTeam, PAGE } from './teams/support';

// Workers, auditors and couriers run only where a test starts one.
useDatabase({ ...LOOPBACK_MODELS, ENVHUB_PUBLIC_URL: 'https://hub.example.org/' });
afterEach(() => db().$transaction([db().webhook.deleteMany(), db().audit.deleteMany()]));

const RUNS: WebhookEvent[] = ['run.completed', 'run.cancelled'];
const refused = (work: Promise<unknown>, code: string) => expect(work).rejects.toMatchObject({ code });
const baseline = (user: UserCaller, environment: string, owner?: string) =>
  createRun(user, { environment, baseline: 'reference', owner });

async function hooked({ user, owner, events }: { user?: UserCaller; owner?: string; events?: WebhookEvent[] } = {}) {
  user ??= await createUser();
  const receiver = await startReceiver();
  onTestFinished(receiver.stop);
  const url = `${receiver.url}/in?key=1`;
  const { secret, ...place } = await webhooks.createWebhook(user, owner ?? user.name, { url, events });
  const deliveries = async () => (await listDeliveries(user, place, PAGE)).deliveries;
  return { user, receiver, secret, place, deliveries, events: () => receiver.events(secret) };
}

async function sendDue() {
  for (let due = await claimDelivery(); due; due = await claimDelivery()) {
    await sendDelivery(due, new AbortController().signal);
  }
}

const timePasses = () =>
  db().$executeRaw`UPDATE "WebhookDelivery" SET "dueAt" = now() - interval '1 s' WHERE "dueAt" IS NOT NULL`;

async function cancelledRun(user: UserCaller) {
  return cancelRun(user, (await baseline(user, await publishEnvironment(user, sums()))).id);
}

describe('what is sent', () => {
  test('a run that is cancelled, resumed and completed is told of twice, signed, and to its owner alone', async () => {
    const [mine, theirs] = [await hooked({ events: RUNS }), await hooked()];
    const { id } = await cancelledRun(mine.user);
    await cancelRun(mine.user, id);
    await sendDue();
    const worker = await startWorker(createSandboxes());
    onTestFinished(() => worker.stop());
    await resumeRun(mine.user, id);
    const run = await settled(mine.user, id);
    await sendDue();

    const url = `https://hub.example.org/runs/${id}`;
    const figures = { passRate: 1, interval: run.interval, rollouts: { total: 3, scored: 3, errored: 0, passed: 3 } };
    expect(mine.events()).toMatchObject([
      { type: 'run.cancelled', data: { id, status: 'cancelled', passRate: null } },
      { type: 'run.completed', data: { id, url, status: 'completed', environment: run.environment, ...figures } },
    ]);
    const [{ path, headers, body }] = mine.receiver.received;
    const hmac = createHmac('sha256', Buffer.from(mine.secret.slice('whsec_'.length), 'base64'));
    const signature = hmac.update(`${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`).digest('base64');
    expect([path, headers['webhook-signature']]).toEqual(['/in?key=1', `v1,${signature}`]);
    expect(await theirs.deliveries()).toEqual([]);
  });

  test('an import is a completed run, and a webhook gets only the events that it chose', async () => {
    const { user, events } = await hooked({ events: ['run.completed'] });
    const { environment } = await cancelledRun(user);
    const { runs } = await upload(user, environment, 'model,task,reward\nm,t1,1\nm,t2,0\n');
    await sendDue();
    expect(events()).toMatchObject([{ data: { id: runs[0].id, origin: 'upload', passRate: 0.5 } }]);
  });

  test('a run does not end without its event', async () => {
    const { user } = await hooked();
    const { id } = await baseline(user, await publishEnvironment(user, sums()));
    await db().$executeRaw`ALTER TABLE "WebhookDelivery" ADD CONSTRAINT broken CHECK (false)`;
    await expect(cancelRun(user, id)).rejects.toThrow('broken');
    await db().$executeRaw`ALTER TABLE "WebhookDelivery" DROP CONSTRAINT broken`;
    expect(await db().run.findUnique({ where: { id } })).toMatchObject({ status: 'running' });
  });

  test('an audit tells of each way in which it can end', async () => {
    const { user, events, deliveries } = await hooked();
    const environment = await publishEnvironment(user, sums());
    const ref = parseRef(environment);
    const auditor = await startAuditor(createSandboxes());
    await expect.poll(deliveries).toHaveLength(1);
    await auditor.stop();

    await startAudit(user, ref);
    await cancelAudit(user, ref);
    await startAudit(user, ref);
    await new Recorder((await claimAudit('quick'))!).end({ ...ended('failed'), error: 'The judge quoted a task.' });
    await startAudit(user, ref);
    const lost = { heardAt: new Date(0), losses: MAX_LOSSES };
    await db().audit.update({ where: { id: (await claimAudit('quick'))!.id }, data: lost });
    await sweepAudits();
    await startAudit(user, ref);
    await takeDown(await createUser({ admin: true }), ref, 'Spam');
    await sweepAudits();
    await sendDue();

    const url = `https://hub.example.org/${user.name}/sums/audit?version=1.0.0&number=1`;
    expect(events()).toMatchObject([
      { type: 'audit.completed', data: { environment, number: 1, url, verdict: 'sound', reason: 'publish' } },
      { type: 'audit.cancelled', data: { number: 2, verdict: null, findings: [] } },
      ...[3, 4, 5].map((number) => ({ type: 'audit.failed', data: { number, status: 'failed', verdict: null } })),
    ]);
    expect(JSON.stringify(events())).not.toContain('quoted');
  });

  test('nothing is sent of an environment that the owner cannot see, or to a suspended user', async () => {
    const [author, team] = [await createUser(), await newTeam()];
    const [member, stranger, suspended] = [await team.owner.now(), await hooked(), await hooked()];
    const ofTeam = await hooked({ user: member, owner: team.name });
    const [open, own] = [await publishEnvironment(author, sums()), await publishEnvironment(member, sums())];
    await cancelRun(stranger.user, (await baseline(stranger.user, open)).id);
    await cancelRun(member, (await baseline(member, own, team.name)).id);
    await cancelledRun(suspended.user);
    await setVisibility(author, parseRef(open), 'private');
    // Its maker still sees this one, and the team does not.
    await setVisibility(member, parseRef(own), 'private');
    await suspendUser(await createUser({ admin: true }), suspended.user.name, 'Spam');
    await sendDue();

    for (const { receiver, deliveries } of [stranger, ofTeam, suspended]) {
      expect(receiver.received).toEqual([]);
      expect(await deliveries()).toMatchObject([
        { status: 'failed', body: null, error: expect.stringMatching(/^Not sent/) },
      ]);
    }
  });
});

describe('delivery', () => {
  test('backs off for ten attempts with one id and body, and can then be redelivered under a new secret', async () => {
    const { user, receiver, place, secret, deliveries } = await hooked();
    receiver.answer = { status: 500 };
    await cancelledRun(user);
    const waits = [];
    for (let attempt = 1; attempt <= 10; attempt++) {
      await timePasses();
      await sendDue();
      const [{ nextAttemptAt, attemptedAt }] = await deliveries();
      if (nextAttemptAt) waits.push((Date.parse(nextAttemptAt) - Date.parse(attemptedAt!)) / 1000);
    }
    const planned = [5, 60, 300, 1800, 7200, 18_000, 36_000, 50_400, 72_000];
    expect(waits.map((wait, index) => wait >= planned[index] && wait < planned[index] * 1.11)).toEqual(
      planned.map(() => true),
    );
    const [failed] = await deliveries();
    expect(failed).toMatchObject({
      status: 'failed',
      attempts: 10,
      responseStatus: 500,
      error: 'The receiver answered 500.',
    });
    expect(receiver.events(secret)).toHaveLength(10);
    const sent = receiver.received.splice(0);

    receiver.answer = { status: 204 };
    const replaced = await webhooks.replaceWebhookSecret(user, place);
    await redeliver(user, place, failed.id);
    await sendDue();
    expect(await deliveries()).toMatchObject([{ status: 'delivered', attempts: 1, error: null, nextAttemptAt: null }]);
    expect(receiver.events(replaced.secret)).toHaveLength(1);
    expect(() => receiver.events(secret)).toThrow('No matching signature');
    const messages = [...sent, ...receiver.received].map(({ headers, body }) => `${headers['webhook-id']} ${body}`);
    expect([...new Set(messages)]).toEqual([`${failed.id} ${failed.body}`]);
  });

  test('heeds Retry-After and 410, follows no redirect, and tries a ping once', async () => {
    const { user, receiver, place, deliveries } = await hooked();
    receiver.answer = { status: 307, headers: { location: `${receiver.url}/elsewhere` } };
    await pingWebhook(user, place);
    await sendDue();
    expect(await deliveries()).toMatchObject([{ status: 'failed', error: expect.stringContaining('not followed') }]);
    expect(receiver.received).toHaveLength(1);

    receiver.answer = { status: 429, headers: { 'retry-after': '120' } };
    const { environment } = await cancelledRun(user);
    await sendDue();
    const [{ nextAttemptAt, attemptedAt }] = await deliveries();
    expect(Date.parse(nextAttemptAt!) - Date.parse(attemptedAt!)).toBe(120_000);

    receiver.answer = { status: 410 };
    await timePasses();
    await sendDue();
    expect(await webhooks.getWebhook(user, place)).toMatchObject({ active: false, lastDelivery: { status: 'failed' } });
    await cancelRun(user, (await baseline(user, environment)).id);
    expect(await deliveries()).toHaveLength(2);
    await refused(pingWebhook(user, place), 'invalid_state');
  });

  test("a dead worker's delivery goes to another, and its late result changes nothing", async () => {
    const { user, receiver, deliveries } = await hooked();
    await cancelledRun(user);
    const [frozen, ...others] = (await Promise.all([1, 2, 3].map(() => claimDelivery()))).filter((one) => !!one);
    expect(others).toEqual([]);
    await timePasses();
    await sendDue();
    receiver.answer = { status: 500 };
    await sendDelivery(frozen, new AbortController().signal);
    expect(await deliveries()).toMatchObject([{ status: 'delivered', attempts: 2, responseStatus: 200 }]);
  });

  test("one owner's hanging receiver holds up no other, and a stopping worker gives its deliveries back", async () => {
    const [slow, quick] = [await hooked(), await hooked()];
    slow.receiver.answer = null;
    for (let n = 0; n < 10; n++) await pingWebhook(slow.user, slow.place);
    await expect(pingWebhook(slow.user, slow.place)).rejects.toMatchObject({ code: 'rate_limited', retryAfter: 60 });
    await pingWebhook(quick.user, quick.place);
    const stop = startCourier();
    onTestFinished(stop);
    await expect.poll(quick.deliveries).toMatchObject([{ status: 'delivered' }]);
    await expect.poll(() => slow.receiver.received).toHaveLength(4);
    await stop();
    expect((await slow.deliveries()).map(({ status, attempts }) => `${status} ${attempts}`)).toEqual(
      Array(10).fill('pending 0'),
    );

    const first = await listDeliveries(slow.user, slow.place, { limit: 6 });
    const second = await listDeliveries(slow.user, slow.place, { limit: 6, cursor: first.nextCursor! });
    expect([[...first.deliveries, ...second.deliveries], second.nextCursor]).toEqual([await slow.deliveries(), null]);
    await db().webhookDelivery.updateMany({ data: { createdAt: new Date(Date.now() - 31 * 86_400_000) } });
    await forgetOldDeliveries();
    expect([(await quick.deliveries()).length, (await slow.deliveries()).length]).toEqual([0, 10]);
  });

  test('a private address is refused when it is saved, and again when it is called', async () => {
    const { user, place, deliveries } = await hooked();
    const unlisted = await startReceiver('127.0.0.2');
    onTestFinished(unlisted.stop);
    await refused(webhooks.createWebhook(user, user.name, { url: unlisted.url }), 'endpoint_blocked');
    await refused(webhooks.changeWebhook(user, place, { url: unlisted.url }), 'endpoint_blocked');
    await db().webhook.updateMany({ data: { url: unlisted.url } });
    await pingWebhook(user, place);
    await sendDue();
    expect(await deliveries()).toMatchObject([{ error: expect.stringContaining('is a private address') }]);
    expect(unlisted.received).toEqual([]);
  });
});

test('settings are checked, the secret is stored sealed, and the activity log names only the host', async () => {
  const { user, receiver, place, secret } = await hooked();
  const add = (url: string, events?: WebhookEvent[]) => webhooks.createWebhook(user, user.name, { url, events });
  for (const url of ['', 'hooks', 'ftp://127.0.0.1/', 'http://', receiver.url.replace('//', '//me:pw@')]) {
    await refused(add(url), 'invalid_request');
  }
  await refused(add(receiver.url, []), 'invalid_request');
  const stranger = await createUser();
  await refused(webhooks.getWebhook(stranger, { owner: stranger.name, id: place.id }), 'not_found');

  const stored = [await db().webhook.findMany(), await webhooks.listWebhooks(user, user.name)];
  expect(JSON.stringify(stored)).not.toContain(secret.slice('whsec_'.length));
  const { activity } = await listActivity(user, user.name, PAGE);
  expect(activity).toMatchObject([{ action: 'webhook.created', subject: new URL(receiver.url).host }]);

  const added = await Promise.allSettled(Array.from({ length: webhooks.MAX_WEBHOOKS }, () => add(receiver.url)));
  expect(added.filter(({ status }) => status === 'rejected')).toMatchObject([{ reason: { code: 'too_large' } }]);
});
