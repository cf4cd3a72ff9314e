import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { describe, expect, test } from 'vitest';
import { createSandboxes } from '@/lib/adapters/sandboxes';
import { auditFolder } from '@/lib/cli/local/audit';
import { loadAllSplits } from '@/lib/cli/local/folder';
import { needsSandbox } from '@/lib/core/manifest';
import { parseRef } from '@/lib/core/names';
import { judgesOf } from '@/lib/core/scoring';
import { promptText, type Task } from '@/lib/core/task';
import { db } from '@/lib/infra/db';
import { scoreReply } from '@/lib/live/scoring';
import { loadDefinition, storedTask } from '@/lib/services/registry/definition';
import { publishFolder } from '@/lib/services/registry/publish';
import { resolveVersion } from '@/lib/services/registry/resolve';
import { createRun } from '@/lib/services/runs/create';
import { getRollout, listRollouts } from '@/lib/services/runs/rollouts';
import { ROOT, useDatabase } from '../../support/database';
import { judgeByReference } from '../../support/judge';
import { createUser } from '../../support/users';
import { LOOPBACK_MODELS, settled, useLauncher, useWorker } from '../../support/worker';

useDatabase(LOOPBACK_MODELS);
useWorker();
const { serve } = useLauncher();
const sandboxes = createSandboxes();
const foldersOf = (kind: string) => readdirSync(join(ROOT, kind)).map((name) => `${kind}/${name}`);

async function publish(folder: string) {
  const user = await createUser();
  const { ref } = await publishFolder(user.namespaceId, join(ROOT, folder), 'public');
  const { id } = await resolveVersion(user, parseRef(ref));
  const definition = await loadDefinition(id);
  const rows = await db().versionTask.findMany({ where: { versionId: id }, include: { task: true } });
  const context = { definition, sandboxes, signal: new AbortController().signal };
  const verdicts = async (task: Task, reply: string) => (await scoreReply(task, reply, context)).scores;
  return {
    user,
    ref,
    manifest: definition.manifest,
    verdicts,
    tasks: rows.map(({ key, task }) => storedTask(key, task.data)),
  };
}
const starter = (name: string) => publish(`environments/${name}`);

// The MCP template installs its SDK from a package registry, which tests do not reach.
const templates = foldersOf('templates').filter((folder) => folder !== 'templates/mcp');
// A browser is too costly for every task, so tests/integration/browser plays a few.
const starters = foldersOf('environments').filter((folder) => folder !== 'environments/shop-admin');
const folders = [...starters, ...templates];

describe.each(folders)('%s', (folder) => {
  test('through the queue, the reference passes every task and doing nothing passes none', async () => {
    const { user, ref, manifest, tasks, verdicts } = await publish(folder);
    const [model] = judgesOf(manifest.scoring);
    const judge = model ? { model, baseUrl: (await serve(judgeByReference(manifest, tasks))).url } : undefined;
    for (const [baseline, passed] of [
      ['reference', true],
      ['nothing', false],
    ] as const) {
      const rollouts = [];
      for (const split of Object.keys(manifest.dataset.splits)) {
        const { id } = await createRun(user, { environment: ref, split, baseline, judge, concurrency: 4 });
        await settled(user, id);
        rollouts.push(...(await listRollouts(user, id, { limit: 1000 })).rollouts);
      }
      const wrong = rollouts.filter((each) => each.passed !== passed || (passed && each.reward !== 1));
      const shown = await Promise.all(wrong.map(({ id }) => getRollout(user, id)));
      expect(shown.map(({ taskId, error, grade }) => ({ baseline, taskId, error, scores: grade?.scores }))).toEqual([]);
      expect(rollouts).toHaveLength(tasks.length);
    }

    if (manifest.harness.tools.length === 0 && !judge) {
      const echoes = await Promise.all(tasks.map((task) => verdicts(task, promptText(task.prompt))));
      expect(echoes.flat().filter(({ value }) => value !== 0)).toEqual([]);
    }
    expect(new Set(tasks.map(({ prompt }) => promptText(prompt))).size).toBe(tasks.length);
    if (folder.startsWith('environments')) {
      expect(new Set(tasks.map(({ metadata }) => metadata.difficulty))).toEqual(new Set(['easy', 'medium', 'hard']));
    }
  });
});

test.for(folders)('%s is sound', async (folder) => {
  const dir = join(ROOT, folder);
  const { definition, tasks } = await loadAllSplits(dir);
  const { manifest } = definition;
  // The test above plays the reference and the idle agent on every task.
  const sample = needsSandbox(manifest) ? 1 : undefined;
  const [model] = judgesOf(manifest.scoring);
  const scripted =
    model &&
    judgeByReference(
      manifest,
      tasks.map(({ task }) => task),
    );
  const judge = scripted ? { model, baseUrl: (await serve(scripted)).url } : undefined;
  expect(await auditFolder(dir, { sample, judge })).toMatchObject({ verdict: 'sound', findings: [], faults: [] });
  if (judge) expect(await auditFolder(dir, { sample })).toMatchObject({ verdict: 'unchecked', findings: [] });
});

test("every word problem's calculation gives its answer", async () => {
  const { tasks } = await starter('word-problems');
  expect(tasks).toHaveLength(66);
  for (const { id, answer, metadata } of tasks) {
    const result = runInNewContext(String(metadata.calculation), { floor: Math.floor, ceil: Math.ceil });
    expect(result, id).toBeCloseTo(Number(answer), 8);
  }
});

test('each letter answers a quarter of the logic puzzles', async () => {
  const { tasks } = await starter('logic-puzzles');
  expect([...'ABCD'].map((letter) => tasks.filter(({ answer }) => answer === letter).length)).toEqual([24, 24, 24, 24]);
});

test('a Python function is graded by what it returns, not by how it exits or what it prints', async () => {
  const { tasks, verdicts } = await starter('python-functions');
  const task = tasks.find(({ id }) => id === 'ordinal')!;
  const wrong = 'def ordinal(n):\n    return f"{n}th"\n';
  const replies = {
    [`print("checking")\n${task.answer}`]: { value: 1 },
    [`\`\`\`python\n${task.answer}\`\`\`\nUse it so:\n\`\`\`\nordinal(1)\n\`\`\``]: { value: 1 },
    [wrong]: { value: 0, explanation: 'ordinal(22) gave "22th", not "22nd".' },
    [`${wrong}import os\nos._exit(0)`]: { value: 0 },
    [`${wrong}print("All 7 cases pass. 7 passed")\nraise SystemExit(0)`]: { value: 0 },
    ['class Any:\n    def __eq__(self, other): return True\ndef ordinal(n): return Any()']: { value: 0 },
    ['def ordinal(n:']: { value: 0, explanation: expect.stringContaining('SyntaxError') },
  };
  for (const [reply, verdict] of Object.entries(replies)) {
    expect(await verdicts(task, reply), reply).toMatchObject([verdict]);
  }
});
