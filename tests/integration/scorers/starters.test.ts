import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { describe, expect, test } from 'vitest';
import { createSandboxes } from '@/lib/adapters/sandboxes';
import { parseRef } from '@/lib/core/names';
import { promptText, type Task } from '@/lib/core/task';
import { referenceReply } from '@/lib/engine/reference';
import { runScorer } from '@/lib/engine/scorers';
import { db } from '@/lib/infra/db';
import { loadDefinition, storedTask } from '@/lib/services/registry/definition';
import { publishFolder } from '@/lib/services/registry/publish';
import { resolveVersion } from '@/lib/services/registry/resolve';
import { ROOT, useDatabase } from '../../support/database';
import { createUser } from '../../support/users';

useDatabase();
const sandboxes = createSandboxes();
const ENVIRONMENTS = join(ROOT, 'environments');

async function starter(name: string) {
  const user = await createUser();
  const { ref } = await publishFolder(user.namespaceId, join(ENVIRONMENTS, name), 'public');
  const { id } = await resolveVersion(user, parseRef(ref));
  const definition = await loadDefinition(id);
  const rows = await db().versionTask.findMany({ where: { versionId: id }, include: { task: true } });
  const { scoring } = definition.manifest;
  const context = () => ({ definition, sandboxes, judge: null, signal: new AbortController().signal });
  const verdicts = (task: Task, reply: string) =>
    Promise.all(scoring.rubric.map((spec) => runScorer(spec, { task, reply, transcript: [] }, context())));
  return { scoring, verdicts, tasks: rows.map(({ key, task }) => storedTask(key, task.data)) };
}

describe.each(readdirSync(ENVIRONMENTS))('%s', (name) => {
  test('the reference passes every task; an empty reply and a repeated prompt earn nothing', async () => {
    const { scoring, tasks, verdicts } = await starter(name);
    const all = (value: number) => scoring.rubric.map(() => ({ value }));
    await Promise.all(
      tasks.map(async (task) => {
        expect(await verdicts(task, referenceReply(scoring, task)), task.id).toMatchObject(all(1));
        expect(await verdicts(task, ''), task.id).toMatchObject(all(0));
        expect(await verdicts(task, promptText(task.prompt)), task.id).toMatchObject(all(0));
      }),
    );
    expect(new Set(tasks.map(({ prompt }) => prompt)).size).toBe(tasks.length);
    expect(new Set(tasks.map(({ metadata }) => metadata.difficulty))).toEqual(new Set(['easy', 'medium', 'hard']));
  }, 120_000);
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
}, 60_000);
