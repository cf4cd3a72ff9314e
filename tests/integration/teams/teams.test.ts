import { describe, expect, it } from 'vitest';
import { ANONYMOUS } from '@/lib/core/caller';
import { newId, parseRef } from '@/lib/core/names';
import { db } from '@/lib/infra/db';
import { callerForToken } from '@/lib/services/accounts/callers';
import { signUp } from '@/lib/services/accounts/signup';
import { createToken } from '@/lib/services/accounts/tokens';
import { getAccount, listUsers } from '@/lib/services/accounts/users';
import { addCollection, readCollection } from '@/lib/services/collections/collections';
import { uploadDraft } from '@/lib/services/drafts/start';
import { testModel } from '@/lib/services/models/connection-test';
import { createModel, getModel, listModels, updateModel } from '@/lib/services/models/saved';
import { findEnvironment } from '@/lib/services/registry/resolve';
import { createRun } from '@/lib/services/runs/create';
import { getRun } from '@/lib/services/runs/read';
import { listActivity } from '@/lib/services/teams/activity-log';
import { joinTeam, revokeTeamInvitation } from '@/lib/services/teams/invitations';
import { listMembers, removeMember, setMemberRole } from '@/lib/services/teams/members';
import { environmentSecrets } from '@/lib/services/teams/secret-values';
import { deleteSecret, listSecrets, setSecret } from '@/lib/services/teams/secrets';
import { createTeam, deleteTeam, getTeam } from '@/lib/services/teams/teams';
import { createTeamToken, revokeTeamToken } from '@/lib/services/teams/tokens';
import { useDatabase } from '../../support/database';
import { bytesOf, SUMS } from '../../support/drafts';
import { publishEnvironment, sums } from '../../support/environments';
import { LOOPBACK_MODELS, settled, solveSum, useLauncher, useWorker } from '../../support/worker';
import { useSettings } from '../accounts/browser';
import { newTeam, PAGE, person } from './support';

useDatabase(LOOPBACK_MODELS);
useWorker();
const { serve } = useLauncher();

const refused = (work: Promise<unknown>, code: string) => expect(work).rejects.toMatchObject({ code });

describe('members', () => {
  it('a team takes a name that no user, team or page has', async () => {
    const { name, owner } = await newTeam();
    for (const taken of [name, owner.name, 'admin', 'teams']) {
      await refused(createTeam(await owner.now(), { name: taken, description: '' }), 'name_taken');
    }
  });

  it('the last owner can neither leave nor step down', async () => {
    const { name, owner, add } = await newTeam();
    const other = await add('maintainer');
    await refused(removeMember(await owner.now(), name, owner.name), 'invalid_state');
    await refused(setMemberRole(await owner.now(), name, owner.name, 'reader'), 'invalid_state');
    await refused(setMemberRole(await other.now(), name, other.name, 'owner'), 'forbidden');
    await setMemberRole(await owner.now(), name, other.name, 'owner');
    await removeMember(await owner.now(), name, owner.name);
    await refused(getTeam(await owner.now(), name), 'not_found');
  });

  it('owners who remove each other at once leave one standing', async () => {
    const { id, name, owner, add } = await newTeam();
    await add('owner');
    const [one, two] = [await owner.now(), await (await add('owner')).now()];
    const results = await Promise.allSettled([removeMember(one, name, two.name), removeMember(two, name, one.name)]);
    expect(results.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
    expect(await db().membership.count({ where: { teamId: id } })).toBe(2);
  });

  it("removal ends access, the member's own runs of private tasks, and the links that they made", async () => {
    const { name, owner, add, invite, publish } = await newTeam();
    const environment = await publish(sums());
    const leaver = await add('owner');
    const kept = await invite('owner', 1, leaver);
    const { url } = await serve(() => new Promise<string>(() => undefined));
    const run = await createRun(await leaver.now(), { environment, model: 'slow', baseUrl: url });

    await removeMember(await owner.now(), name, leaver.name);
    await refused(findEnvironment(await leaver.now(), parseRef(environment)), 'not_found');
    await refused(getRun(await leaver.now(), run.id), 'not_found');
    await refused(joinTeam(await leaver.now(), kept.code), 'invalid_invitation');
    expect(await getRun(await owner.now(), run.id)).toMatchObject({ status: 'cancelled' });
  });

  it('only a team that has published nothing can be deleted', async () => {
    const [empty, busy] = [await newTeam(), await newTeam()];
    await busy.publish(sums());
    await expect(deleteTeam(await busy.owner.now(), busy.name)).rejects.toThrow('has 1 environment');
    await setSecret(await empty.owner.now(), { owner: empty.name }, 'KEY', 'value');
    await deleteTeam(await empty.owner.now(), empty.name);
    expect((await empty.owner.now()).teams).toEqual({});
  });

  it('a draft keeps a team from being deleted only while its author can still open it', async () => {
    const { name, owner, add } = await newTeam();
    const author = await add('maintainer');
    await uploadDraft(await author.now(), { name: 'sums.csv', owner: name }, bytesOf(SUMS));
    await expect(deleteTeam(await owner.now(), name)).rejects.toThrow('has 1 draft');
    await removeMember(await owner.now(), name, author.name);
    expect(await deleteTeam(await owner.now(), name)).toEqual({ deleted: name });
  });
});

describe('an invitation', () => {
  it('admits no more people than it says, even at once, and never changes a role', async () => {
    const { name, owner, invite } = await newTeam();
    const { code } = await invite('reader', 2);
    expect(await joinTeam(await owner.now(), code)).toMatchObject({ role: 'owner' });
    const callers = await Promise.all([1, 2, 3, 4].map(async () => (await person()).now()));
    await Promise.allSettled(callers.map((caller) => joinTeam(caller, code)));
    const { members } = await listMembers(await owner.now(), name, PAGE);
    expect(members.map(({ role }) => role).sort()).toEqual(['owner', 'reader', 'reader']);
  });

  it('says whether it is revoked, expired or unknown', async () => {
    const { name, owner, invite } = await newTeam();
    const [revoked, expired, guest] = [await invite('reader'), await invite('reader'), await (await person()).now()];
    const rival = await newTeam();
    await refused(revokeTeamInvitation(await rival.owner.now(), rival.name, revoked.id), 'not_found');
    await revokeTeamInvitation(await owner.now(), name, revoked.id);
    await db().teamInvitation.update({ where: { id: expired.id }, data: { expiresAt: new Date(0) } });
    await expect(joinTeam(guest, revoked.code)).rejects.toThrow('was revoked');
    await expect(joinTeam(guest, expired.code)).rejects.toThrow('has expired');
    await expect(joinTeam(guest, 'half')).rejects.toThrow('not valid');
  });

  it('lets a newcomer into a hub that is by invitation only if an admin made it', async () => {
    const account = (invitation: string) => ({ name: `new-${newId()}`, password: 'long enough', invitation });
    const [plain, trusted] = [await newTeam(), await newTeam({ admin: true })];
    useSettings({ ENVHUB_SIGNUP: 'invitation' });
    await refused(signUp(account((await plain.invite('reader')).code)), 'signup_closed');
    const { code } = await trusted.invite('maintainer');
    const { token } = await signUp(account(code));
    expect(await callerForToken(token)).toMatchObject({ admin: false, teams: { [trusted.id]: 'maintainer' } });
    await refused(signUp(account(code)), 'invalid_invitation');
  });
});

describe('a team token', () => {
  it("has nothing of its maker's, outlasts them, and is named in the log", async () => {
    const { name, owner, add, publish } = await newTeam({ admin: true });
    const environment = await publish(sums());
    const personal = await publishEnvironment(await owner.now(), sums(), 'private');
    const made = await createTeamToken(await owner.now(), name, { name: 'ci', role: 'maintainer', scopes: ['run'] });
    const heir = await add('owner');
    await removeMember(await heir.now(), name, owner.name);

    const caller = await callerForToken(made.token);
    expect(await getAccount(caller)).toMatchObject({ user: { name, admin: false }, teamToken: { role: 'maintainer' } });
    await refused(findEnvironment(caller, parseRef(personal)), 'not_found');
    await refused(listUsers(caller, PAGE), 'forbidden');
    await refused(createToken(caller, { name: 'mine', scopes: [] }), 'forbidden');
    await refused(setSecret(caller, { owner: name }, 'KEY', 'value'), 'insufficient_scope');
    expect(await createRun(caller, { environment, baseline: 'reference' })).toMatchObject({ owner: name });
    const { activity } = await listActivity(caller, name, { limit: 1 });
    expect(activity).toMatchObject([{ actor: 'ci', byToken: true, action: 'run.started', subject: environment }]);

    await revokeTeamToken(await heir.now(), name, made.id);
    await expect(callerForToken(made.token)).rejects.toThrow('was revoked');
  });

  it('can do no more than its role, or the token that made it', async () => {
    const { name, owner } = await newTeam();
    const asked = { name: 'ci', role: 'reader' } as const;
    await refused(createTeamToken(await owner.now(), name, { ...asked, scopes: ['publish'] }), 'invalid_request');
    const { token } = await createToken(await owner.now(), { name: 'narrow', scopes: ['account'], expiresInDays: 1 });
    const narrow = await callerForToken(token);
    await refused(
      createTeamToken(narrow, name, { ...asked, role: 'maintainer', scopes: ['run'] }),
      'insufficient_scope',
    );
    expect((await createTeamToken(narrow, name, { ...asked, scopes: [] })).expiresAt).not.toBeNull();
  });
});

describe("a team's model", () => {
  it("sends its key in the team's runs, to its own endpoint, and nowhere else", async () => {
    const { name, owner, add, publish } = await newTeam();
    const environment = await publish(sums());
    const [home, elsewhere] = [await serve(solveSum), await serve(solveSum)];
    const saved = await createModel(await owner.now(), {
      owner: name,
      model: 'm',
      baseUrl: home.url,
      apiKey: 'sk-team',
    });
    const maintainer = await (await add('maintainer')).now();

    const run = await createRun(maintainer, { environment, owner: name, model: 'm', visibility: 'private' });
    const reader = await (await add('reader')).now();
    expect(await settled(reader, run.id)).toMatchObject({ owner: name, passRate: 1, manageable: false });
    expect(home.requests.map(({ headers }) => headers.authorization)).toEqual(Array(3).fill('Bearer sk-team'));
    expect(JSON.stringify(await listModels(maintainer, { owner: name }))).not.toContain('sk-team');

    await refused(createRun(maintainer, { environment, model: saved.id }), 'invalid_request');
    await refused(updateModel(maintainer, saved.id, { baseUrl: elsewhere.url }), 'key_required');
    await refused(testModel(maintainer, saved.id, { baseUrl: elsewhere.url }), 'key_required');
    for (const outsider of [reader, await (await person({ admin: true })).now()]) {
      await refused(getModel(outsider, saved.id), 'not_found');
      await refused(createRun(outsider, { environment, owner: name, model: 'm' }), 'forbidden');
    }
    expect(elsewhere.requests).toEqual([]);
  });

  it("is not spent on another owner's private environment", async () => {
    const { name, owner } = await newTeam();
    const environment = await publishEnvironment(await owner.now(), sums(), 'private');
    await expect(createRun(await owner.now(), { environment, owner: name, baseline: 'nothing' })).rejects.toThrow(
      'does not belong to the team',
    );
  });
});

it("a team's private collection is for its members", async () => {
  const { name, owner, add, publish } = await newTeam();
  await publish(sums());
  const input = { name: 'all', owner: name, description: '', environments: [`${name}/sums`] };
  await addCollection(await owner.now(), { ...input, visibility: 'private' });
  expect(await readCollection(await (await add('reader')).now(), input)).toMatchObject({ manageable: false });
  await refused(readCollection(ANONYMOUS, input), 'not_found');
});

describe('a secret', () => {
  it("is the environment's own before the owner's, and never a fork's by inheritance", async () => {
    const { name, owner, publish } = await newTeam();
    const caller = await owner.now();
    const origin = await findEnvironment(caller, parseRef(await publish(sums())));
    const fork = await findEnvironment(caller, parseRef(await publish(sums({ name: 'fork' }))));
    await db().environment.update({ where: { id: fork.id }, data: { forkedFromId: origin.latestVersionId } });
    await setSecret(caller, { owner: name }, 'A', 'wide-a');
    await setSecret(caller, { owner: name }, 'UNASKED', 'unasked');
    await setSecret(caller, { owner: name }, 'B', 'wide-b');
    await setSecret(caller, { owner: name, environment: 'sums' }, 'B', 'own\nb');

    expect(await environmentSecrets(origin.id, ['A', 'B'])).toEqual({ A: 'wide-a', B: 'own\nb' });
    await expect(environmentSecrets(fork.id, ['A', 'B'])).rejects.toThrow('needs the secrets A, B');
    expect(await listSecrets(caller, { owner: name, environment: 'fork' })).toEqual({ secrets: [] });
    await deleteSecret(caller, { owner: name, environment: 'sums' }, 'B');
    expect(await environmentSecrets(origin.id, ['B'])).toEqual({ B: 'wide-b' });
    await expect(setSecret(caller, { owner: name }, 'lower case', 'x')).rejects.toThrow('Use capitals');
  });

  it('is stored sealed to its place, so a copied row does not open', async () => {
    const [team, thief] = [await newTeam(), await newTeam()];
    await setSecret(await team.owner.now(), { owner: team.name }, 'KEY', 'plain-value');
    const row = await db().secret.findFirstOrThrow({ where: { namespaceId: team.id } });
    expect(JSON.stringify([row, await db().activity.findMany()])).not.toContain('plain-value');
    await db().secret.create({ data: { ...row, namespaceId: thief.id } });
    const { id } = await findEnvironment(await thief.owner.now(), parseRef(await thief.publish(sums())));
    await refused(environmentSecrets(id, ['KEY']), 'key_required');
  });
});

it('the log pages from the newest change to the oldest, and filters by kind', async () => {
  const { name, owner, add } = await newTeam();
  const caller = await (await add('reader')).now();
  await setMemberRole(await owner.now(), name, caller.name, 'maintainer');
  const first = await listActivity(caller, name, { limit: 3 });
  const second = await listActivity(caller, name, { limit: 3, cursor: first.nextCursor! });
  expect([...first.activity, ...second.activity].map(({ actor, action }) => [actor, action])).toEqual([
    [owner.name, 'member.role'],
    [caller.name, 'member.joined'],
    [owner.name, 'invitation.created'],
    [owner.name, 'team.created'],
  ]);
  expect((await listActivity(caller, name, { limit: 9, kind: 'member' })).activity).toHaveLength(2);
  await refused(listActivity(caller, name, { limit: 3, cursor: '99999999999' }), 'invalid_request');
});
