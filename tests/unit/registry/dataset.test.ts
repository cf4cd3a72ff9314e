import { expect, test } from 'vitest';
import type { Task } from '@/lib/core/task';
import { checkManifest, taskChecker } from '@/lib/engine/check';
import { openBundle } from '@/lib/formats/bundle/bundle';
import { readDataset } from '@/lib/formats/bundle/dataset';
import { readFolder } from '@/lib/formats/bundle/folder';
import { fingerprint, Seen } from '@/lib/formats/dataset/seen';
import { readSplit } from '@/lib/formats/dataset/split';
import { Faults } from '@/lib/formats/faults';
import { readManifest } from '@/lib/formats/manifest/read';
import { refusalOf, streamOf } from '../../support/archives';
import { sums, writeEnvironment, type Files } from '../../support/environments';

const CHECKS = { checkManifest, taskChecker };
const SCRIPTED = { rubric: [{ name: 'own', type: 'script', file: 'grade.py' }] };

/** Rows are written as JSON Lines, and text as CSV. */
async function read(rows: object[] | string, { fields = {}, scoring = SCRIPTED as object } = {}) {
  const file = typeof rows === 'string' ? 't.csv' : 't.jsonl';
  const dir = writeEnvironment(
    sums({ dataset: { fields, splits: { test: { file } } }, scoring }, { [file]: rows, 'grade.py': '' }),
  );
  const tasks: (Task & { group: string | null })[] = [];
  const bundle = await openBundle((await readFolder(dir)).files, CHECKS);
  const report = await readDataset(bundle, CHECKS, ({ task, group }) => void tasks.push({ ...task, group }));
  return { tasks, ids: tasks.map(({ id }) => id), ...report };
}

test('usual columns are recognised, and the others are kept', async () => {
  const { tasks, columns } = await read([
    { task_id: 'HumanEval/0', prompt: 'def f():', canonical_solution: ' pass', test: 'f()' },
  ]);
  expect(tasks).toEqual([
    { id: 'HumanEval/0', prompt: 'def f():', answer: ' pass', metadata: { test: 'f()' }, group: null },
  ]);
  expect(columns).toEqual({ test: { id: 'task_id', prompt: 'prompt', answer: 'canonical_solution' } });
});

test('a template cannot multiply a small file past the limits', async () => {
  async function filled(cell: string, rows: number, bytes: number) {
    const { manifest } = readManifest(Buffer.from(JSON.stringify(sums()['envhub.yaml'])));
    manifest.dataset.template = '{q}'.repeat(1000);
    const faults = new Faults('invalid_dataset');
    const source = { name: 't.csv', open: () => streamOf(Buffer.from(`q\n${`${cell}\n`.repeat(rows)}`)) };
    const reading = { manifest, faults, columns: {}, checkTask: () => [], budget: { bytes } };
    const ids = [];
    for await (const { task } of readSplit(source, reading)) ids.push(task.id);
    faults.refuseIfAny();
    return ids.length;
  }
  expect(await filled('a', 90, 100_000)).toBe(90);
  expect((await refusalOf(filled('a', 110, 100_000))).code).toBe('too_large');
  expect((await refusalOf(filled('a'.repeat(1e6), 1, 1e9))).message).toMatch(/^t.csv:2: .*longer than 8,000,000/);
});

test('a final answer is preferred to a worked solution', async () => {
  const { tasks } = await read([{ problem: '1 + 1', solution: 'Count.', answer: 2 }]);
  expect(tasks).toMatchObject([{ answer: 2, metadata: { solution: 'Count.' } }]);
});

test('a column that the reference names stays readable under its own name', async () => {
  const { tasks } = await read([{ prompt: 'p', solution: 's' }], { scoring: { ...SCRIPTED, reference: '{solution}' } });
  expect(tasks).toMatchObject([{ answer: 's', metadata: { solution: 's' } }]);
});

test("between two likely columns the choice is the author's", async () => {
  const rows = [{ instruction: 'Translate', input: 'chat', output: 'cat', kind: 'fr' }];
  expect((await refusalOf(read(rows))).message).toMatch(/Both "instruction" and "input".*dataset\.fields\.prompt/);
  const { tasks } = await read(rows, { fields: { prompt: 'Instruction', group: 'kind' } });
  expect(tasks).toMatchObject([{ prompt: 'Translate', answer: 'cat', group: 'fr', metadata: { input: 'chat' } }]);
});

test('a column that the manifest names must exist, and the refusal lists those that do', async () => {
  const { problems } = await refusalOf(read('question,answer\na,b\nc,d\n', { fields: { answer: 'gold' } }));
  expect(problems).toMatchObject([
    { line: 2, message: 'There is no column "gold". The row has: "question", "answer".' },
  ]);
});

test("ids survive reordered rows and columns, another format and a header's case", async () => {
  const { ids } = await read([
    { question: 'a', answer: '1', topic: 'x' },
    { question: 'b', answer: '2', topic: 'y' },
  ]);
  expect(new Set(ids).size).toBe(2);
  expect((await read(' Topic ,ANSWER,Question\ny,2,b\nx,1,a\n')).ids).toEqual(ids.toReversed());
  expect((await read('question,answer,topic\na,9,x\n')).ids).not.toContain(ids[0]);
});

test('identical rows with no ids are each a task, with a warning', async () => {
  const { ids, warnings } = await read('question,answer\na,1\na,1\na,1\n');
  expect(ids).toEqual([ids[0], `${ids[0]}-2`, `${ids[0]}-3`]);
  expect(warnings).toMatchObject([{ message: expect.stringContaining('2 of the 3 tasks in "test" repeat') }]);
});

test('an id is text, as it was written', async () => {
  expect(
    (
      await read([
        { id: 0, prompt: 'a' },
        { id: '007', prompt: 'b' },
      ])
    ).ids,
  ).toEqual(['0', '007']);
});

test.each<[string, object[] | string]>([
  ['messages', [{ messages: [{ role: 'user', content: 'Hi' }], answer: 'Yo' }]],
  ['parts', [{ input: [{ role: 'user', content: [{ type: 'text', text: 'Hi' }] }], ideal: 'Yo' }]],
  [
    'a fine-tuning file',
    [
      {
        messages: [
          { role: 'user', content: 'Hi' },
          { role: 'assistant', content: 'Yo' },
        ],
      },
    ],
  ],
  [
    'ShareGPT',
    [
      {
        conversations: [
          { from: 'human', value: 'Hi' },
          { from: 'gpt', value: 'Yo' },
        ],
      },
    ],
  ],
  ['JSON in a cell', 'prompt,answer\n"[{""role"":""user"",""content"":""Hi""}]",Yo\n'],
])('a chat prompt as %s', async (_, rows) => {
  expect((await read(rows)).tasks).toMatchObject([{ prompt: [{ role: 'user', content: 'Hi' }], answer: 'Yo' }]);
});

test('several bad rows are named at once, each with its line', async () => {
  const rows = [
    { id: 'a', question: 'fine', answer: '1' },
    { id: 'a', question: 'again', answer: '2' },
    { id: 'b', question: ' ', answer: '3' },
    { id: 'c', question: 'wordy', answer: 'no number' },
    { id: 'd\0', question: 'NUL', answer: '4' },
    { id: 'e', question: [{ role: 'user', content: [{ type: 'image_url' }] }], answer: '5' },
  ];
  const { message } = await refusalOf(read(rows, { scoring: { rubric: [{ name: 'right', type: 'number' }] } }));
  expect(message.split('\n')).toEqual([
    expect.stringMatching(/^t\.jsonl:2: The id "a" is already used on line 1\./),
    expect.stringMatching(/^t\.jsonl:3: The prompt is empty/),
    expect.stringMatching(/^t\.jsonl:4: Scorer "right"/),
    expect.stringMatching(/^t\.jsonl:5: .*cannot be the id/),
    expect.stringMatching(/^t\.jsonl:6: .*other than text/),
  ]);
});

test('reading stops at twenty faults', async () => {
  expect((await refusalOf(read(Array(500).fill({ prompt: '' })))).problems).toHaveLength(20);
});

test.each([[[]], ['question,answer\n']])('an empty split is refused', async (rows) => {
  expect((await refusalOf(read(rows))).message).toMatch(/The split has no tasks/);
});

async function reportOf(manifest: object, files: Files) {
  const bundle = await openBundle((await readFolder(writeEnvironment(sums(manifest, files)))).files, CHECKS);
  const prompts: unknown[] = [];
  const report = await readDataset(bundle, CHECKS, ({ task }) => void prompts.push(task.prompt));
  return { ...report, prompts, messages: report.warnings.map(({ message }) => message) };
}

const splitsOf = (...names: string[]) =>
  Object.fromEntries(names.map((name) => [name, { file: `${name}.jsonl`, hidden: name === 'holdout' }]));
const asking = (...prompts: unknown[]) => prompts.map((prompt, n) => ({ id: `t${n}`, prompt, answer: 1 }));

test('repeats are counted with examples, whatever their ids, case and spacing, and conflicts apart', async () => {
  const rows = [...asking('One?', 'Two?', ' one? ', 'One?', 'ONE?', 'One?'), { id: 'x', prompt: 'Two?', answer: 2 }];
  expect((await reportOf({}, { 'data/test.jsonl': rows })).messages).toEqual([
    '4 of the 7 tasks in "test" repeat an earlier prompt and answer: line 1 and line 3 ("one?"); line 1 and line 4 ("One?"); line 1 and line 5 ("ONE?"); and 1 more.',
    '1 of the 7 tasks in "test" has an earlier prompt with another answer: line 2 and line 7 ("Two?").',
  ]);
});

test('a test that shares prompts with training data, or a hidden split with a visible one, is warned of', async () => {
  const chat = (system: string) => [
    { role: 'system', content: system },
    { role: 'user', content: 'a' },
  ];
  const { messages } = await reportOf(
    { dataset: { splits: splitsOf('train', 'test', 'mini', 'holdout') } },
    {
      'train.jsonl': asking('z', chat('Be brief'), chat('Be slow')),
      'test.jsonl': asking('a', 'b', 'c', 'd'),
      'mini.jsonl': asking('b'),
      'holdout.jsonl': asking('e', 'd'),
    },
  );
  expect(messages).toEqual([
    '1 of the 4 tasks in "test" (25.0%) has a prompt that is also in "train": line 1 here and line 2 there ("a").',
    '1 of the 2 tasks in "holdout" (50.0%) has a prompt that is also in "test": line 2 here and line 4 there ("d").',
  ]);
});

test('fingerprints are all found again after their table has grown, and no others', () => {
  const seen = new Seen();
  const numbers = Array.from({ length: 5000 }, (_, n) => n + 1);
  for (const n of numbers) seen.set(fingerprint(`${n}`), n);
  expect(numbers.map((n) => seen.get(fingerprint(`${n}`)))).toEqual(numbers);
  expect(numbers.filter((n) => seen.get(fingerprint(`-${n}`)))).toEqual([]);
});

test('a template builds the prompt, and no column need hold one', async () => {
  const dataset = { template: '{stem} ({unit})', splits: { test: { file: 't.csv' } } };
  expect((await reportOf({ dataset }, { 't.csv': 'stem,unit,answer\nHow far?,km,3' })).prompts).toEqual([
    'How far? (km)',
  ]);
});

test("a judge's labels must name tasks, and are withheld where one of those is hidden", async () => {
  const manifest = {
    dataset: { splits: splitsOf('test', 'holdout') },
    scoring: {
      rubric: [{ name: 'good', type: 'judge', model: 'judge', criteria: 'Is it right?', labels: 'labels.csv' }],
    },
  };
  const labelling = (id: string) =>
    reportOf(manifest, {
      'test.jsonl': asking('a'),
      'holdout.jsonl': [{ id: 'secret', prompt: 'b', answer: 1 }],
      'labels.csv': `task,reply,label\n${id},1,pass`,
    });
  expect((await labelling('t0')).hiddenTaskFiles).toEqual([]);
  expect((await labelling('secret')).hiddenTaskFiles).toEqual(['labels.csv']);
  expect((await refusalOf(labelling('t9'))).message).toMatch(/^labels.csv: There is no task "t9"/);
});

const TEMPLATED = { fields: { variables: 'sets' } };

test('a template expands over its sets of variables, in every column, and its tasks form a group', async () => {
  const sets = [
    { city: 'Oslo', code: 47 },
    { city: '{{code}}', code: [1, "it's"] },
  ];
  const row = {
    id: 'dial',
    question: 'Dial {{ city }}, \\{{city}}',
    answer: '{{code}}',
    plan: [{ to: '+{{code}} {{x}}' }],
  };
  const { tasks, ids } = await read(
    [
      { ...row, sets },
      { ...row, id: 'dial-{{city}}', sets: [{ city: 'Rome', code: 39 }] },
      { id: 'plain', question: 'Hang up', answer: 'ok' },
    ],
    TEMPLATED,
  );
  expect(tasks).toMatchObject([
    { prompt: 'Dial Oslo, {{city}}', answer: 47, metadata: { plan: [{ to: '+47 {{x}}' }], sets: sets[0] } },
    { prompt: 'Dial {{code}}, {{city}}', answer: [1, "it's"], metadata: { plan: [{ to: `+[1, "it's"] {{x}}` }] } },
    { id: 'dial-Rome' },
    { id: 'plain', prompt: 'Hang up' },
  ]);
  expect(tasks.map(({ group }) => group === tasks[0]!.group)).toEqual([true, true, true, false]);
  expect(tasks[0]!.group).toMatch(/^template-[0-9a-f]{8}$/);
  expect((await read([{ ...row, sets: sets.toReversed() }], TEMPLATED)).ids).toEqual([ids[1], ids[0]]);
  const table = await read(
    'question,answer,sets\nTwice {{n}}?,{{m}},"[{""n"":1,""m"":2},{""n"":4,""m"":8}]"\n',
    TEMPLATED,
  );
  expect(table.tasks.map(({ prompt, answer }) => [prompt, answer])).toEqual([
    ['Twice 1?', 2],
    ['Twice 4?', 8],
  ]);
});

test('dataset.template finds variables as columns', async () => {
  const dataset = { ...TEMPLATED, template: '{verb} {n}', splits: { test: { file: 't.jsonl' } } };
  const rows = [
    {
      verb: 'Double',
      answer: '{{m}}',
      sets: [
        { n: 1, m: 2 },
        { n: 2, m: 4 },
      ],
    },
  ];
  expect((await reportOf({ dataset }, { 't.jsonl': rows })).prompts).toEqual(['Double 1', 'Double 2']);
});

test.each([
  [{ question: 'In {{town}}?', sets: { city: 'Oslo' } }, /t.jsonl:1: "question" names \{\{town\}\}.*are: "city"/],
  [{ question: 'In {{city}}?', set: { city: 'Oslo' } }, /There is no column "sets"/],
  [{ question: 'In {{city}}?', sets: [] }, /empty list/],
  [{ question: 'In {{city}}?', sets: ['Oslo'] }, /holds no variables/],
  [{ question: 'In {{city}}?', sets: "{'city': 'Oslo'}" }, /is not JSON/],
  [{ question: '{{a}}'.repeat(10_000), sets: { a: 'x'.repeat(100_000) } }, /the row is larger than 8 MB/],
])('a template that cannot be filled is refused, %#', async (row, message) => {
  expect((await refusalOf(read([row], TEMPLATED))).message).toMatch(message);
});
