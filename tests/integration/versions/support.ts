import { expect } from 'vitest';
import type { RunRequestInput } from '@/lib/core/api/runs';
import type { RegradeRequestInput } from '@/lib/core/api/versions';
import { ANONYMOUS, type UserCaller } from '@/lib/core/caller';
import { parseRef, type Visibility } from '@/lib/core/names';
import { packFiles, readFolder } from '@/lib/formats/bundle/folder';
import { readLeaderboard } from '@/lib/services/leaderboards/board';
import { publishArchive } from '@/lib/services/registry/publish';
import { createRun } from '@/lib/services/runs/create';
import { listRuns } from '@/lib/services/runs/read';
import { regradeRuns } from '@/lib/services/versions/regrade';
import { sums, writeEnvironment, type Files } from '@/tests/support/environments';
import type { ModelCall, ModelServer } from '@/tests/support/model-server';
import { settled, solveSum } from '@/tests/support/worker';

export const sum = (n: number, more: object = {}) => ({
  id: `t${n}`,
  question: `What is ${n} + ${n}?`,
  answer: `${2 * n}`,
  ...more,
});

export const scoredBy = (scorer: object) => ({ scoring: { rubric: [{ name: 'correct', ...scorer }] } });
export const EXACT = scoredBy({ type: 'exact' });
export const JUDGED = scoredBy({ type: 'judge', model: 'judge', criteria: 'The sum is right.' });

export const WITH_HIDDEN = {
  dataset: { splits: { test: { file: 'data/test.jsonl' }, held: { file: 'data/held.jsonl', hidden: true } } },
};

export interface Pushed {
  rows?: object[];
  manifest?: object;
  files?: Files;
  visibility?: Visibility;
}

/** Publishes the user's environment `sums` as a push does, so results carry over. */
export async function push(user: UserCaller, version: string, { rows, manifest, files, visibility }: Pushed = {}) {
  const folder = writeEnvironment(
    sums({ version, ...manifest }, { ...(rows && { 'data/test.jsonl': rows }), ...files }),
  );
  return (await publishArchive(user, packFiles((await readFolder(folder)).files), { visibility })).ref;
}

export const envOf = (user: UserCaller, version?: string) => ({ ...parseRef(`${user.name}/sums`), version });

export async function run(
  user: UserCaller,
  environment: string,
  server: ModelServer | null,
  request: Partial<RunRequestInput> = {},
) {
  const agent = server ? { model: 'scripted', baseUrl: server.url } : {};
  return settled(user, (await createRun(user, { environment, ...agent, ...request })).id);
}

/** Right every time, but bare only on the first task, which is all that `exact` accepts. */
export const wordy = (call: ModelCall) => (call.prompt.includes('1 + 1') ? '2' : `It is ${solveSum(call)}\0`);
export const passes = () => 'VERDICT: PASS';

export async function regrade(user: UserCaller, owner: UserCaller, request: RegradeRequestInput = {}) {
  const reply = await regradeRuns(user, envOf(owner), request);
  return { ...reply, runs: await Promise.all(reply.runs.map(({ id }) => settled(user, id))) };
}

export async function runsOn(user: UserCaller, environment: string) {
  return Promise.all((await listRuns(user, { environment })).runs.map(({ id }) => settled(user, id)));
}

/** Publishing waits only so long for the carrying. */
export async function carriedTo(user: UserCaller, environment: string, count = 1) {
  await expect.poll(() => runsOn(user, environment)).toHaveLength(count);
  return runsOn(user, environment);
}

export const board = (owner: UserCaller, version?: string) => readLeaderboard(ANONYMOUS, envOf(owner, version));
