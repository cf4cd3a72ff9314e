// One task of each starter: played in a hosted run, then the same turns as a live episode on the hub, and then as a
// completion sent to `envhub serve` of the pulled folder.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { loadAllSplits } from '@/lib/cli/local/folder';
import { serveFolder } from '@/lib/cli/local/serve';
import type { UserCaller } from '@/lib/core/caller';
import { isDone } from '@/lib/core/live';
import { needsSandbox } from '@/lib/core/manifest';
import { parseRef } from '@/lib/core/names';
import type { Grade } from '@/lib/core/outcome';
import { judgesOf } from '@/lib/core/scoring';
import { repliesOf } from '@/lib/core/transcript';
import { installFiles } from '@/lib/formats/bundle/install';
import { unpackArchive } from '@/lib/formats/bundle/unpack';
import { db } from '@/lib/infra/db';
import { callerForToken } from '@/lib/services/accounts/callers';
import { issueToken } from '@/lib/services/accounts/tokens';
import { chatMessage } from '@/lib/services/hacks/chat';
import { createConnection } from '@/lib/services/live/connect';
import { downloadArchive } from '@/lib/services/registry/files';
import { publishFolder } from '@/lib/services/registry/publish';
import { createRun } from '@/lib/services/runs/create';
import { getRollout, listRollouts } from '@/lib/services/runs/rollouts';
import { ROOT, useDatabase } from '../support/database';
import { scratchFolder } from '../support/environments';
import { judgeByReference } from '../support/judge';
import { postJson, resetLive } from '../support/live';
import { startLiveHub } from '../support/live-hub';
import { createUser } from '../support/users';
import { LOOPBACK_MODELS, settled, useLauncher, useWorker } from '../support/worker';

useDatabase(LOOPBACK_MODELS);
useWorker();
const { serve } = useLauncher();

const STARTERS = join(ROOT, 'environments');
let caller: UserCaller;
let origin: string;

beforeAll(async () => {
  const { userId } = await createUser();
  caller = await callerForToken((await issueToken(db(), { userId, name: 'live', scopes: ['read', 'run'] })).token);
  const hub = await startLiveHub();
  origin = hub.origin;
  return hub.stop;
});

async function pull(ref: string) {
  const dir = scratchFolder();
  const { content } = await downloadArchive(caller, parseRef(ref));
  await installFiles(dir, await unpackArchive(content, scratchFolder()));
  return dir;
}

const numbersOf = ({ reward, passed, scores }: Grade) => ({
  reward,
  passed,
  scores: scores.map(({ name, value }) => [name, value]),
});

test.each(readdirSync(STARTERS))('%s gives the same reward hosted, live and offline', async (name) => {
  const { ref } = await publishFolder(caller.namespaceId, join(STARTERS, name), 'public');
  const pulled = await pull(ref);
  const { definition, tasks } = await loadAllSplits(pulled);
  const { manifest } = definition;
  const [judged] = judgesOf(manifest.scoring);
  const all = tasks.map(({ task }) => task);
  const terms = judged ? { judge: { model: judged, baseUrl: (await serve(judgeByReference(manifest, all))).url } } : {};
  const connection = await createConnection(caller, parseRef(ref), terms, origin);
  const offline = await serveFolder(pulled, { terms, host: '127.0.0.1', port: 0, episodes: 1 });
  onTestFinished(() => offline.stop());

  // A failure is compared too, where that costs no sandbox.
  for (const baseline of needsSandbox(manifest) ? (['reference'] as const) : (['reference', 'nothing'] as const)) {
    const run = await createRun(caller, { environment: ref, baseline, sample: 1, ...terms });
    const { split } = await settled(caller, run.id);
    const [{ id, taskId }] = (await listRollouts(caller, run.id, { limit: 1 })).rollouts;
    const { events, grade } = await getRollout(caller, id);
    const turns = repliesOf(events);
    const hosted = numbersOf(grade!);
    expect(hosted.passed).toBe(baseline === 'reference');

    const episode = await resetLive(connection, { taskId, split });
    let last = episode.first;
    for (const { content: reply, toolCalls: calls } of turns) last = await episode.step({ reply, calls });
    if (!isDone(last)) last = await episode.close({ score: true });

    const items = [{ task: taskId, completion: turns.map((turn) => chatMessage(turn, false)) }];
    const [scored] = (await postJson(`${offline.addresses.url}/rewards`, { items, split, details: true })).results;
    expect(scored.error).toBeNull();
    expect({ live: numbersOf(last.grade!), offline: numbersOf(scored) }).toEqual({ live: hosted, offline: hosted });
  }
});
