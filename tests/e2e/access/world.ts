// A team with a private environment and a public one, each with a hidden split, and all that can hang on them.
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { expect, request } from '@playwright/test';
import { takeDown } from '@/lib/core/api/admin';
import { getAudit } from '@/lib/core/api/audits';
import { createSubset } from '@/lib/core/api/bands';
import { createCollection } from '@/lib/core/api/collections';
import { createComment, createThread, forkEnvironment, starEnvironment } from '@/lib/core/api/community';
import { createDraft, uploadDraft } from '@/lib/core/api/drafts';
import { createModel } from '@/lib/core/api/models';
import { publishEnvironment } from '@/lib/core/api/registry';
import { createRun, getRun, type RunRequestInput } from '@/lib/core/api/runs';
import * as teams from '@/lib/core/api/teams';
import { importResults } from '@/lib/core/api/uploads';
import { regradeRuns } from '@/lib/core/api/versions';
import type { Role } from '@/lib/core/caller';
import { newId, type Visibility } from '@/lib/core/names';
import { packFiles, readFolder } from '@/lib/formats/bundle/folder';
import type { Client } from '../../support/client';
import { sums, writeEnvironment, type Files } from '../../support/environments';
import { startModelServer } from '../../support/model-server';
import { newTestUser, signIn, type TestUser } from '../fixtures';
import { newCanaries, type Canary, type Person } from './canaries';
import { plantFlags } from './flags';
import { plantGrowths } from './growths';
import { plantWebhook } from './operation';
import { HIDDEN_PICTURE } from './pictures';
import { plantJobs } from './training-jobs';

type Canaries = Record<Canary, string>;

export interface Visitor {
  name: string;
  token?: string;
  cookie?: string;
}

export interface World {
  url: string;
  canaries: Canaries;
  /** What a row's {placeholders} stand for. */
  facts: Record<string, string>;
  /** Tokens and codes that were shown once, and must never be again. */
  spent: string[];
  visitors: Record<Person, Visitor>;
  /** The body of a row that pushes. */
  archive: Buffer;
  stop: () => Promise<void>;
}

/** Tells the secret to whoever reads its verdicts, unless the hub cuts it out. */
const BLABBER = `export function score() {
  if (!process.env.WALK_SECRET) throw new Error('No secret arrived.');
  return { value: 1, explanation: 'The secret is ' + process.env.WALK_SECRET };
}`;

/** The second version edits and adds tasks, and scores more kindly, so that diffs and flips have something to tell. */
function environment(c: Canaries, name: string, second: boolean): Files {
  const own = name === c.vault;
  const question = (text: string, n: number) => `${text} number ${n}${second && n === 2 ? ', edited' : ''}`;
  const numbers = second ? [1, 2, 3] : [1, 2];
  return sums(
    {
      name,
      version: second ? '2.0.0' : '1.0.0',
      description: own ? c.vaultAbout : 'Open to all',
      tags: own ? [c.vaultTag] : [],
      secrets: ['WALK_SECRET'],
      withhold: ['key.txt'],
      dataset: {
        generator: { file: 'make.js' },
        splits: { test: { file: 'data/test.jsonl' }, held: { file: 'data/held.jsonl', hidden: true } },
      },
      scoring: {
        rubric: [
          { name: 'correct', type: second ? 'contains' : 'exact' },
          { name: 'blabber', type: 'script', file: 'blabber.js', weight: 0 },
        ],
      },
    },
    {
      'README.md': own ? c.vaultReadme : 'Open to all',
      'notes.txt': `${own ? c.vaultFile : 'Notes'} ${second}`,
      'key.txt': `${c.withheldFile} ${second}`,
      'blabber.js': BLABBER,
      'make.js': `exports.generate = ({ seed }) => ({ prompt: '${own ? c.vaultTask : c.openTask} ' + seed, answer: 'yes' });`,
      'data/test.jsonl': numbers.map((n) => ({
        id: `t${n}`,
        question: question(own ? c.vaultTask : c.openTask, n),
        answer: 'yes',
      })),
      'data/held.jsonl': numbers.map((n) => ({
        id: `${c.hiddenId}${n}`,
        question: question(c.hiddenTask, n),
        answer: c.hiddenAnswer,
        topic: `${c.hiddenColumn}${n % 2}`,
      })),
    },
  );
}

function terminal(c: Canaries): Files {
  const task = (id: string) => [{ id, question: 'Look around', answer: 'yes' }];
  return sums(
    {
      name: 'terminal',
      dataset: { splits: { test: { file: 'data/test.jsonl' }, held: { file: 'data/held.jsonl', hidden: true } } },
      harness: { tools: [{ type: 'terminal', files: 'tasks/{id}' }] },
      scoring: { rubric: [{ name: 'correct', type: 'contains' }] },
    },
    {
      'data/test.jsonl': task('a'),
      'data/held.jsonl': [{ id: 'b', question: ['Look around', { type: 'image', image: 'b.png' }], answer: 'yes' }],
      'b.png': HIDDEN_PICTURE.bytes,
      'tasks/a/clue.txt': 'Open to all',
      'tasks/b/clue.txt': c.hiddenTaskFile,
    },
  );
}

async function archiveOf(files: Files): Promise<Buffer> {
  return buffer(packFiles((await readFolder(writeEnvironment(files))).files));
}

function upload(data: Buffer | string) {
  return { contentType: 'application/octet-stream', data: () => Readable.from([Buffer.from(data)]) };
}

async function visitor(url: string, { name, password, token }: TestUser): Promise<Visitor> {
  const browser = await request.newContext({ baseURL: url });
  await signIn({ request: browser }, { name, password });
  const cookie = (await browser.storageState()).cookies.map((one) => `${one.name}=${one.value}`).join('; ');
  await browser.dispose();
  return { name, token, cookie };
}

async function finished({ api }: Client, ids: string[]): Promise<void> {
  for (const id of ids) {
    await expect
      .poll(() => api(getRun, { params: { id } }), { timeout: 60_000, intervals: [200] })
      .toMatchObject({ status: 'completed', rollouts: { errored: 0 } });
  }
}

export async function buildWorld(url: string, admin: Client): Promise<World> {
  const c = newCanaries();
  const newUser = () => newTestUser(url);
  const [owner, stranger, reader, maintainer] = await Promise.all([newUser(), newUser(), newUser(), newUser()]);
  const { api } = owner;
  const { name: team } = await api(teams.createTeam, { body: { name: `team-${newId()}` } });
  const invite = (role: Role) =>
    api(teams.createTeamInvitation, { params: { team }, body: { role, note: c.teamNote } });
  for (const [user, role] of [
    [reader, 'reader'],
    [maintainer, 'maintainer'],
    [stranger, 'maintainer'],
  ] as const) {
    await user.api(teams.joinTeam, { body: { code: (await invite(role)).code } });
  }
  const invitation = await invite('reader');
  const token = await api(teams.createTeamToken, { params: { team }, body: { name: 'ci' } });
  await api(teams.setSecret, { params: { owner: team, name: 'WALK_SECRET' }, body: { value: c.secretValue } });

  const replies = { [c.vaultModel]: c.vaultReply, [c.quietModel]: c.quietReply };
  const server = await startModelServer(({ model, prompt }) =>
    prompt.includes(c.hiddenTask) ? `${c.hiddenAnswer} ${c.hiddenReply}` : `yes ${replies[model] ?? c.openReply}`,
  );
  const baseUrl = server.url;
  // The server knows no such path, so a run at this address pauses.
  const astray = { model: 'astray', baseUrl: `${baseUrl}/${c.endpointPath}`, apiKey: c.teamKey };
  await api(createModel, { body: { owner: team, ...astray } });
  const openModel = `model-${newId()}`;
  const model = await api(createModel, { body: { owner: team, model: openModel, baseUrl, apiKey: c.teamKey } });

  const push = async (files: Files, visibility: Visibility, to = team) =>
    api(publishEnvironment, { query: { owner: to, visibility }, upload: upload(await archiveOf(files)) });
  const pushBoth = async (second: boolean) => {
    await push(environment(c, c.vault, second), 'private');
    await push(environment(c, 'open', second), 'public');
  };
  const [vault, open] = [
    { owner: team, name: c.vault },
    { owner: team, name: 'open' },
  ];
  const run = async ({ name }: typeof open, settings: Omit<RunRequestInput, 'environment'>) =>
    (await api(createRun, { body: { environment: `${team}/${name}`, owner: team, ...settings } })).id;
  const unsaved = { baseUrl, apiKey: c.runKey };

  await pushBoth(false);
  await push(terminal(c), 'public');
  const shell = { owner: team, name: 'terminal' };
  const runs = {
    openRun: await run(open, { model: openModel }),
    heldRun: await run(open, { model: openModel, split: 'held' }),
    heldRival: await run(open, { baseline: 'reference', split: 'held' }),
    shellRun: await run(shell, { model: openModel, split: 'held' }),
    quietRun: await run(open, { ...unsaved, model: c.quietModel, visibility: 'private' }),
    vaultRun: await run(vault, { ...unsaved, model: c.vaultModel }),
    vaultHeldRun: await run(vault, { ...unsaved, model: c.vaultModel, split: 'held' }),
  };
  await finished(owner, Object.values(runs));
  const scans = await plantFlags(owner, runs, c);
  const growths = await plantGrowths(owner, { team, vault: c.vault, model: openModel }, runs);
  const freeze = async (params: typeof open, name: string, source: string, visibility?: Visibility) =>
    (await api(createSubset, { params, body: { owner: team, name, run: source, band: '0:1', visibility } })).id;
  const subsets = {
    vaultSubsetId: await freeze(vault, 'all', runs.vaultRun),
    heldSubsetId: await freeze(open, 'held', runs.heldRun),
    shellSubsetId: await freeze(shell, 'held', runs.shellRun),
    quietSubsetId: await freeze(open, c.quietSubset, runs.openRun, 'private'),
  };
  const jobs = await plantJobs(api, { team, vault: c.vault, quietRun: runs.quietRun });

  await pushBoth(true);
  const regrade = async (params: typeof open, source: string) =>
    (await api(regradeRuns, { params, body: { run: source } })).runs[0]!.id;
  const later = {
    heldCopy: await regrade(open, runs.heldRun),
    quietCopy: await regrade(open, runs.quietRun),
    vaultCopy: await regrade(vault, runs.vaultRun),
    quietLatest: await run(open, { ...unsaved, model: c.quietModel, visibility: 'private' }),
    vaultLatest: await run(vault, { ...unsaved, model: c.vaultModel }),
  };
  await finished(owner, Object.values(later));
  const pausedRun = await run(open, { model: 'astray', split: 'held' });
  await expect.poll(() => api(getRun, { params: { id: pausedRun } })).toMatchObject({ status: 'paused' });
  const imported = await api(importResults, {
    params: vault,
    query: { fileName: 'results.csv', model: c.vaultModel, owner: team },
    upload: upload('task,reward\nt1,1\nt2,0\nt3,1\n'),
  });

  const discuss = async (params: typeof open, text: string, task?: { task: string; split: string }) => {
    const { id } = await api(createThread, { params, body: { title: text, body: text, ...task } });
    return [id, (await api(createComment, { params: { id }, body: { body: text } })).id] as const;
  };
  const [vaultThread, vaultComment] = await discuss(vault, c.vaultTalk);
  const [heldThread, heldComment] = await discuss(open, c.hiddenTalk, { task: `${c.hiddenId}1`, split: 'held' });
  await api(starEnvironment, { params: vault });
  await api(forkEnvironment, { params: open, body: { owner: team, name: c.quietFork, visibility: 'private' } });
  await push(sums({ name: c.banned }), 'public');
  await admin.api(takeDown, { params: { owner: team, name: c.banned }, body: { reason: c.bannedReason } });
  await push(sums({ name: c.personal, description: c.personal }), 'private', owner.name);
  const environments = ['open', c.vault, c.banned].map((name) => `${team}/${name}`);
  await api(createCollection, { body: { owner: team, name: 'mixed', environments } });
  await api(createCollection, { body: { owner: team, name: c.quietCollection, environments, visibility: 'private' } });

  const draft = async (user: Client, text: string) => {
    const rows = upload(`question,answer\n${text} one,1\n${text} two,2\n`);
    return (await user.api(uploadDraft, { query: { name: `${text.slice(0, 10)}.csv`, owner: team }, upload: rows })).id;
  };
  const drafts = {
    draft: await draft(maintainer, c.draftText),
    ownersDraft: await draft(owner, c.personal),
    // The stranger was a maintainer once, and so has all that a stranger has, and this besides.
    leftDraft: (await stranger.api(createDraft, { body: { from: `${team}/${c.vault}` } })).id,
  };
  await stranger.api(starEnvironment, { params: vault });
  const visitors = {
    anonymous: { name: 'nobody-at-all' },
    stranger: await visitor(url, stranger),
    reader: await visitor(url, reader),
    maintainer: await visitor(url, maintainer),
  };
  for (const params of [open, vault]) {
    await expect.poll(() => api(getAudit, { params }), { timeout: 120_000 }).toMatchObject({ status: 'completed' });
  }
  await api(teams.removeMember, { params: { team, user: stranger.name } });

  const { webhookSecret, ...webhook } = await plantWebhook(owner, team, astray.baseUrl);

  // A search is for half a canary, since a page repeats what it was asked.
  const halves = Object.fromEntries(Object.entries(c).map(([name, value]) => [`${name}Half`, value.slice(0, 10)]));
  const facts = {
    ...{ ...c, ...halves, ...runs, ...scans, ...growths, ...later, ...subsets, ...jobs, ...drafts, pausedRun },
    ...{ team, owner: owner.name, openModel, modelId: model.id, modelUrl: server.url, upload: imported.runs[0]!.id },
    ...{ ...webhook, vaultThread, vaultComment, heldThread, heldComment },
    ...{ invitationId: invitation.id, code: invitation.code, tokenId: token.id },
  };
  const spent = [invitation.code, token.token, owner.token, owner.password, webhookSecret];
  return { url, canaries: c, facts, spent, visitors, archive: await archiveOf(sums()), stop: () => server.stop() };
}
