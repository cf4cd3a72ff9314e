// Harbor's own loaders and models, at a pinned release, against our exports and our importer.
import { execFile, spawnSync } from 'node:child_process';
import { cpSync, createWriteStream, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { beforeAll, expect, it } from 'vitest';
import { createSandboxes } from '@/lib/adapters/sandboxes';
import { loadAllSplits } from '@/lib/cli/local/folder';
import { importQuerySchema } from '@/lib/core/api/uploads';
import type { UserCaller } from '@/lib/core/caller';
import { parseRef } from '@/lib/core/names';
import { promptText } from '@/lib/core/task';
import { messagesOf, type TranscriptEvent } from '@/lib/core/transcript';
import { driverOf } from '@/lib/engine/drivers/agent';
import { playRollout } from '@/lib/engine/rollout';
import { installFiles } from '@/lib/formats/bundle/install';
import { unpackArchive } from '@/lib/formats/bundle/unpack';
import { atifTrajectory } from '@/lib/formats/harbor/atif';
import { packResultFolder } from '@/lib/formats/results/folder';
import { exportHarborTasks, exportTrajectory } from '@/lib/services/exports/harbor';
import { publishFolder } from '@/lib/services/registry/publish';
import { getRollout, listRollouts } from '@/lib/services/runs/rollouts';
import { importResults } from '@/lib/services/uploads/import';
import { useDatabase } from '@/tests/support/database';
import { publishEnvironment, scratchFolder, sums, writeEnvironment } from '@/tests/support/environments';
import { harborTask } from '@/tests/support/harbor';
import { pythonWith } from '@/tests/support/python';
import { createUser } from '@/tests/support/users';

/** Without the agents' and providers' libraries, which its models do not import. */
const HARBOR = `harbor==0.26.0 annotated-types==0.8.0 attrs==26.1.0 dirhash==0.5.0 pathspec==1.1.1 pydantic==2.14.4
  pydantic-core==2.50.5 pyyaml==6.0.5 scantree==0.0.4 shortuuid==1.0.13 toml==0.10.2 typing-extensions==4.16.0
  typing-inspection==0.4.5`.split(/\s+/);
const STARTER = join(import.meta.dirname, '../../environments/terminal-tasks');

/** Harbor needs Python 3.12, which the default one may not be. */
function recentPython() {
  const pyenv = join(homedir(), '.pyenv/versions');
  const installed = existsSync(pyenv) ? readdirSync(pyenv).map((name) => join(pyenv, name, 'bin/python3')) : [];
  const isRecent = (python: string) =>
    spawnSync(python, ['-Sc', 'import sys; sys.exit(sys.version_info < (3, 12))']).status === 0;
  return [...installed, 'python3', 'python3.13', 'python3.12'].find(isRecent) ?? '>=3.12';
}

useDatabase();
let bin: string;
let user: UserCaller;
beforeAll(async () => {
  [bin, user] = await Promise.all([
    pythonWith('harbor', HARBOR, { python: recentPython(), options: ['--no-deps'] }),
    createUser(),
  ]);
});

async function harbor(step: string, path: string) {
  const env = { ...process.env, HARBOR_TELEMETRY: '0', PYTHONDONTWRITEBYTECODE: undefined };
  const { stdout } = await promisify(execFile)(
    join(bin, 'python'),
    [join(import.meta.dirname, 'harbor/check.py'), step, path],
    { env },
  );
  return JSON.parse(stdout);
}

async function exported(ref: string) {
  const dir = scratchFolder();
  await installFiles(dir, await unpackArchive((await exportHarborTasks(user, parseRef(ref))).content, scratchFolder()));
  return dir;
}

it('exports tasks that Harbor loads, whose tests pass the solution and fail doing nothing', async () => {
  const dir = await exported((await publishFolder(user.namespaceId, STARTER, 'public')).ref);
  const { tasks } = await loadAllSplits(STARTER);
  const loaded = await harbor('tasks', dir);
  expect(loaded).toHaveLength(tasks.length);
  for (const { task } of tasks) {
    const instruction = expect.stringContaining(promptText(task.prompt).trim());
    expect(loaded).toContainEqual(
      expect.objectContaining({ name: `${user.name}/${task.id}`, valid: true, solved: true, instruction }),
    );
  }

  // No base image can be pulled, so the default root stands in for the Dockerfile's.
  const [first] = readdirSync(dir);
  const own = '{id}/environment/envhub-task';
  const has = readdirSync(join(dir, first, 'environment/envhub-task'));
  const terminal = {
    type: 'terminal',
    ...(has.includes('files') && { files: `${own}/files` }),
    ...(has.includes('setup.sh') && { setup: `${own}/setup.sh` }),
  };
  const scoring = {
    solution: { file: '{id}/solution/solve.sh' },
    rubric: [{ name: 'tests', type: 'tests', files: '{id}/tests', script: '{id}/tests/test.sh' }],
  };
  const copy = writeEnvironment(
    sums({ harness: { tools: [terminal] }, scoring }, { 'data/test.jsonl': [{ id: first, prompt: 'Do it.' }] }),
  );
  cpSync(join(dir, first), join(copy, first), { recursive: true });
  const {
    definition,
    tasks: [{ task }],
  } = await loadAllSplits(copy);
  const context = { definition, sandboxes: createSandboxes(), signal: new AbortController().signal };
  for (const [baseline, reward] of [
    ['reference', 1],
    ['nothing', 0],
  ] as const) {
    const { grade } = await playRollout(task, driverOf({ kind: 'baseline', baseline }, definition, task, 1), context);
    expect(grade.scores[0]).toMatchObject({
      value: reward,
      explanation: expect.stringContaining(`wrote a reward of ${reward}`),
    });
  }
});

it('exports what came from Harbor or Terminal-Bench too, and refuses what has no terminal', async () => {
  const older = {
    'task.yaml': { instruction: 'Do it.' },
    Dockerfile: 'FROM debian\n',
    'run-tests.sh': 'pytest -rA\n',
    'solution.sh': 'true\n',
  };
  for (const [files, seconds] of [
    [harborTask('one', { 'task.toml': '[verifier]\ntimeout_sec = 7\n' }), 7],
    [older, 60],
  ] as const) {
    expect(await harbor('tasks', await exported(await publishEnvironment(user, files)))).toMatchObject([
      { valid: true, solved: true, seconds },
    ]);
  }
  await expect(exported(await publishEnvironment(user, sums()))).rejects.toMatchObject({ code: 'invalid_state' });
});

it('writes valid ATIF of a transcript with a malformed call', async () => {
  const toolCalls = [
    { id: 'a', name: 'bash', arguments: '{"command": "ls"}' },
    { id: 'b', name: 'bash', arguments: '[1' },
  ];
  const events: TranscriptEvent[] = [
    { type: 'message', message: { role: 'system', content: 'Be brief.' }, given: true },
    { type: 'call', role: 'agent', usage: { inputTokens: 9, cachedTokens: 2, outputTokens: 4 }, costUsd: null },
    { type: 'message', message: { role: 'assistant', content: '', toolCalls, finish: 'stop' } },
    { type: 'message', message: { role: 'tool', callId: 'b', name: 'bash', content: 'Not JSON.', error: 'bad_call' } },
    { type: 'message', message: { role: 'tool', callId: 'unasked', name: 'bash', content: 'Stray.' } },
  ];
  const task = { id: 't', prompt: 'Hello.', answer: null, metadata: {} };
  const file = join(scratchFolder(), 'trajectory.json');
  writeFileSync(
    file,
    JSON.stringify(
      atifTrajectory({ id: 'r', model: 'm', environment: 'a/b@1.0.0', task, trial: 1, events, grade: null }),
    ),
  );
  const { errors, read } = await harbor('atif', file);
  expect(errors).toEqual([]);
  expect(read.steps[1].tool_calls).toMatchObject([
    { arguments: { command: 'ls' } },
    { extra: { raw_arguments: '[1' } },
  ]);
  expect(read.final_metrics).toEqual({
    total_prompt_tokens: 9,
    total_completion_tokens: 4,
    total_cached_tokens: 2,
    total_steps: 2,
  });
});

it('imports a job, scoring exactly the trials whose reward Harbor holds valid, and gives its trajectory back', async () => {
  const dir = scratchFolder();
  const valid = await harbor('job', dir);
  const query = importQuerySchema.parse({ fileName: 'job' });
  const report = await importResults(
    user,
    { owner: user.name, name: 'job' },
    { bytes: await packResultFolder(dir) },
    query,
  );
  const errorRule = expect.stringContaining("Harbor 0.26's error policy");
  expect(report.runs).toMatchObject([
    { model: 'scripted (terminus-2)', upload: { format: 'harbor', errorRule }, rollouts: { passed: 1 } },
  ]);
  const { rollouts } = await listRollouts(user, report.runs[0].id, { limit: 1000 });
  expect(Object.fromEntries(rollouts.map(({ taskId, status }) => [taskId, status === 'scored']))).toEqual(valid);
  expect(rollouts.find(({ taskId }) => taskId.endsWith('-AgentTimeoutError'))).toMatchObject({
    stopReason: 'time_limit',
  });

  const passed = await getRollout(user, rollouts.find(({ taskId }) => taskId === 'passed')!.id);
  expect(messagesOf(passed.events)).toMatchObject([
    { role: 'user', content: 'List the files.' },
    { role: 'assistant', reasoning: 'Look.', toolCalls: [{ name: 'bash', arguments: '{"command":"ls"}' }] },
    { role: 'tool', callId: 'c1', content: 'a.txt' },
    { role: 'assistant', content: 'One file.' },
  ]);
  const file = join(scratchFolder(), 'trajectory.json');
  await pipeline((await exportTrajectory(user, passed.id)).content, createWriteStream(file));
  expect(await harbor('atif', file)).toMatchObject({
    errors: [],
    read: { extra: { reward: 1 }, steps: [{}, { observation: { results: [{ content: 'a.txt' }] } }, {}] },
  });
});
