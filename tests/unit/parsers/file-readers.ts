// Every reader of files that is ours, with a sample that it accepts.
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { gzipSync } from 'node:zlib';
import { strFromU8, unzipSync } from 'fflate';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { CHECKS } from '@/lib/cli/commands/registry-author';
import { batchesOf } from '@/lib/cli/completions';
import { readReports } from '@/lib/cli/reports';
import { followProgress, progressText } from '@/lib/core/api/progress';
import { stringifyJson } from '@/lib/core/json';
import { PACKAGE_SECTIONS } from '@/lib/core/package';
import { measurePicture } from '@/lib/core/picture';
import { openBundle } from '@/lib/formats/bundle/bundle';
import { readDataset } from '@/lib/formats/bundle/dataset';
import { readFolder } from '@/lib/formats/bundle/folder';
import { withFrozenSplits } from '@/lib/formats/bundle/frozen';
import { unpackArchive } from '@/lib/formats/bundle/unpack';
import { storedContent } from '@/lib/formats/dataset/task';
import { fileSource } from '@/lib/formats/tables/row';
import { readRows } from '@/lib/formats/tables/rows';
import { streamOf, tarOf } from '../../support/archives';
import { COMPRESSORS } from '../../support/codecs';
import { scratchFolder, sums, writeEnvironment } from '../../support/environments';
import { harborTask } from '../../support/harbor';
import { legacyRollout, pythonPackage } from '../../support/packages';
import { png } from '../../support/pictures';
import { inspectLog, jsonLines, logOf, logSample, readResults } from '../../support/results';
import { workbookOf, zipOf } from '../../support/workbooks';
import type { Contents } from './mutations';

const ROOT = join(import.meta.dirname, '../../..');
const json = (value: unknown) => JSON.stringify(value, null, 1);

function filesIn(folder: string): Contents {
  const entries = readdirSync(join(ROOT, folder), { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(paths.map((path) => [relative(join(ROOT, folder), path), readFileSync(path, 'utf8')]));
}

async function environment(files: Contents) {
  const bundle = await openBundle((await readFolder(writeEnvironment(files))).files, CHECKS);
  const tasks: string[] = [];
  await readDataset(bundle, CHECKS, ({ task }) => void tasks.push(`${task.id} ${storedContent(task).data}`));
  return { manifest: JSON.stringify(bundle.manifest), tasks };
}

async function rows(files: Contents) {
  const [name] = Object.keys(files);
  const read: string[] = [];
  for await (const { values } of readRows(fileSource(name, join(writeEnvironment(files), name))))
    read.push(stringifyJson(values));
  return read;
}

async function results(files: Contents) {
  const [[name, content], another] = Object.entries(files);
  return stringifyJson((await (another ? readResults('folder', zipOf(files)) : readResults(name, content))).results);
}

const archive = ({ file }: Contents) => unpackArchive(streamOf(Buffer.from(file)), scratchFolder());

const WORKBOOK = workbookOf({
  tasks: {
    rows: [
      ['question', 'answer', 'day'],
      ['1 + 1', 2, { number: '45000.5', format: 'yyyy-mm-dd hh:mm' }],
      [null, { xml: '<f>A1</f><v>0.25</v>' }, { number: '0.125', format: '0.0%' }],
      [
        { xml: '<is><t>a_x000D_b</t></is>', type: 'inlineStr' },
        { xml: '<v>1</v>', type: 'b' },
      ],
    ],
    merges: ['A2:A3'],
  },
});
const partsOf = (zip: Buffer) =>
  Object.fromEntries(Object.entries(unzipSync(zip)).map(([name, bytes]) => [name, strFromU8(bytes)]));

const parquet = (codec: 'SNAPPY' | 'UNCOMPRESSED' | keyof typeof COMPRESSORS) =>
  Buffer.from(
    parquetWriteBuffer({
      codec,
      compressors: COMPRESSORS,
      statistics: false,
      columnData: [
        { name: 'question', data: ['a', 'a', 'a', null, 'b', 'a'] },
        { name: 'answer', data: [1n, 2n, 3n, 4n, 5n, 6n] },
        { name: 'hard', data: [true, false, null, true, true, true] },
        { name: 'day', data: Array.from({ length: 6 }, (_, day) => new Date(day * 864e5)) },
      ],
    }),
  );

const CALL = { id: 'c1', type: 'function', function: { name: 'add', arguments: '{"a": 1}' } };
const CHAT = [
  { role: 'user', content: '1 + 1' },
  { role: 'assistant', content: null, tool_calls: [CALL] },
  { role: 'tool', tool_call_id: 'c1', content: '2' },
];
const SAMPLE = logSample(1, 'C', {
  messages: [
    { role: 'user', content: [{ type: 'text', text: 'attachment://a' }] },
    { role: 'assistant', content: '2', tool_calls: [{ id: 'c1', function: 'add', arguments: { a: 1 } }] },
  ],
  attachments: { a: '1 + 1' },
  metadata: { level: 1 },
  model_usage: { m: { input_tokens: 3, output_tokens: 1 } },
  total_time: 1.5,
});
const TRACE = {
  agent: { name: 'solver', config: { model: 'small' } },
  nodes: [{ message: CHAT[0] }, { parent: 0, sampled: true, message: { role: 'assistant', content: '2' } }],
  calls: [{ finish_reason: 'stop', usage: { prompt_tokens: 3, completion_tokens: 1 } }],
  rewards: { correct: { score: 1, weight: 1 } },
  ok: true,
};

const HARBOR_TASK = harborTask('', {
  'task.toml': `version = "1.0"

[task]
name = "acme/café-menu"
description = "Write the café's menu"

[metadata]
difficulty = "hard"
tags = ["files", "shell"]

[agent]
timeout_sec = 90.5

[verifier]
timeout_sec = 30
env = { KEY = "\${JUDGE_KEY:-none}" }

[environment]
memory = "1G"
cpus = 2
allow_internet = false
healthcheck = { command = "true", retries = 2 }
`,
  'environment/docker-compose.yaml': `services:
  main:
    build: { context: . }
    command: [sleep, 5]
    environment: { PORT: 80 }
    volumes: ['\${HOST_LOGS_PATH}:/logs']
    mem_limit: 512m
`,
}) as Contents;

const TERMINAL_BENCH_TASK = {
  'task.yaml': `instruction: |-
  Write the café's menu.
  Put it in /app/menu.
difficulty: easy
tags: [files, shell]
parser_name: pytest
max_agent_timeout_sec: 360.0
run_tests_in_same_shell: false
`,
  'solution.yaml': '- command: touch menu\n  min_timeout_sec: 1\n',
  Dockerfile: 'FROM debian\nUSER me\nENTRYPOINT ["sh", "-c"]\n',
  'run-tests.sh': 'pytest\n',
};

const OPENENV_PACKAGE = {
  ...pythonPackage(),
  'openenv.yaml':
    'spec_version: 1\nname: café_game\napp: server.app:app\nvalidation:\n  reward:\n    range: [0, 2.5]\n',
} as Contents;

const HARBOR_JOB = {
  'a/result.json': json({
    task_name: 'acme/café',
    trial_name: 'a',
    agent_info: { name: 'terminus', model_info: { name: 'small' } },
    agent_result: { n_input_tokens: 10, n_output_tokens: 5, cost_usd: 0.25 },
    agent_execution: { started_at: '2031-03-03T09:00:00Z', finished_at: '2031-03-03T09:01:00Z' },
    verifier_result: { rewards: { reward: 0.5 } },
    exception_info: { exception_type: 'AgentTimeoutError', exception_message: 'Late' },
  }),
  'a/agent/trajectory.json': json({
    steps: [
      { source: 'user', message: 'Write the menu.' },
      {
        source: 'agent',
        message: 'Looking.',
        tool_calls: [{ tool_call_id: 'c1', function_name: 'bash', arguments: { command: 'ls' } }],
        observation: { results: [{ source_call_id: 'c1', content: 'menu' }] },
      },
    ],
  }),
};

const VERIFIERS_EVAL = {
  'results.jsonl': jsonLines([legacyRollout(0, 1, { completion: CHAT.slice(1) }), legacyRollout(1, 0)]),
  'metadata.json': json({ model: 'small', avg_reward: 0.5, num_examples: 2, rollouts_per_example: 1 }),
};

const PICTURE = `data:image/png;base64,${png(1).bytes.toString('base64')}`;
const withDataset = (dataset: object, files: Contents, more = {}): Contents => ({
  'envhub.yaml': json({
    ...(sums()['envhub.yaml'] as object),
    dataset: { splits: { test: { file: 'a.jsonl' } }, ...dataset },
    ...more,
  }),
  ...files,
});
const TEMPLATED_ROWS = withDataset(
  { fields: { variables: 'vars' } },
  {
    'a.jsonl': jsonLines([
      { id: 't', question: '{{a}} + {{ b }} \\{{c}}', answer: '{{a}}', vars: [{ a: 1, b: ["it's"] }] },
    ]),
  },
);
const PICTURED_ROWS = withDataset(
  { images: ['photo'] },
  {
    'a.png': png(2).bytes,
    'a.jsonl': jsonLines([
      {
        messages: [{ role: 'user', content: ['Count.', { type: 'image_url', image_url: { url: PICTURE } }] }],
        answer: 1,
      },
      { messages: json([{ from: 'human', value: 'Count.' }]), photo: '["a.png"]', answer: 2 },
    ]),
  },
);
const ROW = { 'a.jsonl': jsonLines([{ question: '1 + 1', answer: 2 }]) };
const IGNORING = withDataset(
  {},
  { ...ROW, '.gitignore': '# Logs\nlogs/\n*.tmp\n', '.envhubignore': '!keep[0-9].tmp\n/**/b\n', 'logs/a': '' },
);
const GENERATED = withDataset(
  { generator: { file: 'make.py' }, splits: { test: { file: 'a.jsonl', generate: { tasks: 1 } } } },
  { ...ROW, 'make.py': '', 'envhub.lock': json({ splits: { test: 'ab'.repeat(32) } }) },
);

async function frozen(files: Contents) {
  const bundle = await openBundle((await readFolder(writeEnvironment(files))).files, CHECKS);
  return withFrozenSplits(bundle, { staging: scratchFolder, freeze: async () => ({ test: ROW['a.jsonl'] }) });
}

const WHEEL_FILE = 'sums-1.0.0-py3-none-any.whl';
const WHEEL = {
  'sums.py': 'A = 1\n',
  'sums-1.0.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: sums\nVersion: 1.0.0\n',
};
async function wheel(bytes: string | Buffer) {
  const manifest = { ...PACKAGE_SECTIONS, package: { kind: 'verifiers', name: 'sums', wheel: WHEEL_FILE } };
  return environment(withDataset({}, { 'sums.py': WHEEL['sums.py'], [WHEEL_FILE]: bytes }, manifest));
}

const fromCli = (read: (file: string) => Promise<unknown>) => (files: Contents) =>
  read(join(writeEnvironment(files), Object.keys(files)[0]));

async function completions(file: string) {
  const batches = [];
  for await (const batch of batchesOf(file)) batches.push(batch);
  return batches;
}

interface Reader {
  read(files: Contents): Promise<unknown>;
  files: Contents;
  /** The files that it parses, where not all. */
  parsed?: RegExp;
}

const OURS = /^envhub\.yaml$|\.jsonl$|^labels\.csv$/;
const ours = (folder: string): [string, Reader] => [
  folder,
  { read: environment, files: filesIn(folder), parsed: OURS },
];
const tar = await tarOf([
  { name: 'a/', type: 'directory' },
  { name: `a/${'long'.repeat(30)}`, content: 'text' },
]);

export const FILE_READERS: Record<string, Reader> = {
  ...Object.fromEntries(readdirSync(join(ROOT, 'templates')).map((name) => ours(`templates/${name}`))),
  ...Object.fromEntries(
    ['negotiation', 'shifting-calendar', 'vague-support', 'work-writing'].map((name) => ours(`environments/${name}`)),
  ),
  'a Harbor task': { read: environment, files: HARBOR_TASK, parsed: /\.(toml|yaml)$/ },
  'a Terminal-Bench task': { read: environment, files: TERMINAL_BENCH_TASK, parsed: /\.yaml$|Dockerfile/ },
  'a Python package': { read: environment, files: pythonPackage() as Contents, parsed: /\.toml$/ },
  'an OpenEnv package': { read: environment, files: OPENENV_PACKAGE, parsed: /\.yaml$/ },
  'a Harbor dataset': {
    read: environment,
    files: {
      ...(harborTask('menu') as Contents),
      'dataset.toml': '[dataset]\nname = "acme/menus"\ndescription = "Menus"\n',
    },
    parsed: /^dataset\.toml$|instruction/,
  },
  'rows with variables': { read: environment, files: TEMPLATED_ROWS, parsed: /jsonl$/ },
  'rows with messages and pictures': { read: environment, files: PICTURED_ROWS, parsed: /jsonl$/ },
  'a folder with ignore files': { read: environment, files: IGNORING, parsed: /ignore$/ },
  "a generator's folder": { read: frozen, files: GENERATED, parsed: /lock$|yaml$/ },
  'a wheel': { read: ({ file }) => wheel(file), files: { file: zipOf(WHEEL) } },
  "a wheel's parts": { read: (parts) => wheel(zipOf(parts)), files: WHEEL },
  'a file of completions': {
    read: fromCli(completions),
    files: {
      'a.jsonl': jsonLines([
        { task_id: 1, completion: CHAT, seed: 2 },
        { task: 'b', reply: 2, split: 'test' },
      ]),
    },
  },
  "a file of groups' rewards": {
    read: fromCli(readReports),
    files: { 'a.csv': 'id,rewards\n1-0-0,"[1, 0.5, null]"\n' },
  },
  "the hub's stream of progress": {
    read: ({ body }) => followProgress(new Response(String(body)), progressText),
    files: {
      body: jsonLines([{ progress: { stage: 'checking', fraction: 0.5, tasks: 2 } }, { reply: { ref: 'a/b@1.0.0' } }]),
    },
  },
  'CSV in UTF-16': {
    read: rows,
    files: { 'a.csv': Buffer.from('\uFEFFsep=;\r\nquestion;answer\r\ncafé;1\r\n', 'utf16le') },
  },
  CSV: { read: rows, files: { 'a.csv': 'Title\n\nquestion;answer\n"a;""b""\nc";1,5\nd;2\n' } },
  JSON: {
    read: rows,
    files: { 'a.json': '{"data": [{"question": "a", "answer": 1.0}, {"question": [1, {"b": null}]}]}' },
  },
  'gzipped JSON Lines': { read: rows, files: { 'a.jsonl.gz': gzipSync('{"question": "a"}\n{"question": "b"}\n') } },
  'a workbook': { read: rows, files: { 'a.xlsx': WORKBOOK } },
  "a workbook's parts": {
    read: (parts) => rows({ 'a.xlsx': zipOf(parts) }),
    files: partsOf(WORKBOOK),
    parsed: /^xl\//,
  },
  Parquet: { read: rows, files: { 'a.parquet': parquet('UNCOMPRESSED') } },
  'compressed Parquet': { read: rows, files: { 'a.parquet': parquet('SNAPPY') } },
  ...Object.fromEntries(
    Object.keys(COMPRESSORS).map((codec) => [
      `Parquet in ${codec}`,
      { read: rows, files: { 'a.parquet': parquet(codec as 'GZIP') } },
    ]),
  ),
  'a tar archive': { read: archive, files: { file: tar.subarray(0, -512) } },
  'a gzipped tar archive': { read: archive, files: { file: gzipSync(tar) } },
  'a zip archive': { read: archive, files: { file: zipOf({ 'a/b.txt': 'text', 'a/c.txt': 'more' }) } },
  'a picture': { read: async ({ file }) => measurePicture(Buffer.from(file)), files: { file: png(1).bytes } },
  'results in CSV': {
    read: results,
    files: { 'a.csv': 'model,task,trial,reward,cost,input_tokens,seconds\nm,a,1,0.5,$0.25,10,1.5\nm,b,1,pass,0,3,2\n' },
  },
  'results in JSON Lines': {
    read: results,
    files: { 'a.jsonl': jsonLines([{ model: 'm', task: 'a', reward: 0.5, prompt: '1 + 1', messages: CHAT }]) },
  },
  "tau-bench's results": {
    read: results,
    files: {
      'a.json': json([{ task_id: 0, reward: 1, info: { task: { instruction: 'Add.', actions: [] } }, traj: CHAT }]),
    },
  },
  "Inspect's JSON log": { read: results, files: { 'a.json': json(logOf([SAMPLE], { accuracy: 1 })) } },
  "Inspect's .eval log": { read: results, files: { 'a.eval': inspectLog('sums.eval') } },
  "a chunked .eval log's parts": {
    read: (parts) => results({ 'a.eval': zipOf(parts) }),
    files: {
      'header.json': json(logOf([], { accuracy: 1 })),
      'samples/1_epoch_1/sample.json': json({ ...logSample(1, 'C'), message_refs: [[0, 2]] }),
      'samples/1_epoch_1/messages/0.json': json([CHAT[0], { role: 'assistant', content: 'attachment://0' }]),
      'samples/1_epoch_1/attachments/0.json': json(['2']),
    },
    parsed: /^samples/,
  },
  "an .eval log's parts": {
    read: (parts) => results({ 'a.eval': zipOf(parts) }),
    files: { 'header.json': json(logOf([], { accuracy: 1 })), 'samples/1_epoch_1.json': json(SAMPLE) },
  },
  "verifiers' results": { read: results, files: VERIFIERS_EVAL },
  "verifiers' traces": {
    read: results,
    files: { 'traces.jsonl': jsonLines([{ task: { data: { idx: 4, prompt: '1 + 1' } }, ok: true, traces: [TRACE] }]) },
  },
  'a Harbor job': { read: results, files: HARBOR_JOB },
};
