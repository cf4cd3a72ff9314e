// The commands in this process, against a stand-in that records what they send.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import type { Command } from 'commander';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { createProgram } from '@/lib/cli/program';
import { PROGRESS_TYPE } from '@/lib/core/api/progress';
import { scratchFolder, sums, writeEnvironment } from '../support/environments';
import { jsonLines } from '../support/results';

const ROOT = join(import.meta.dirname, '../..');
const family = (command: Command): Command[] => [command, ...command.commands.flatMap(family)];

let refusals = 0;
let answer = { type: '', text: '' };
const received: Buffer[] = [];
const server = createServer(async (request, response) => {
  // As the hub's gate does, it refuses before it reads.
  if (refusals-- > 0) return void response.writeHead(429, { 'retry-after': '0.01' }).end();
  received.push(await buffer(request));
  response.writeHead(200, { 'content-type': answer.type }).end(answer.text);
});

beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => server.close().closeAllConnections());
beforeEach(() => {
  vi.stubEnv('ENVHUB_URL', `http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  vi.stubEnv('ENVHUB_TOKEN', 'token');
  vi.stubEnv('MODEL_KEY', 'key');
  answer = { type: 'application/json', text: '{"warnings": []}' };
  [refusals, received.length] = [0, 0];
});
afterEach(() => void vi.restoreAllMocks().unstubAllEnvs());

async function envhub(line: string) {
  const args = [...line.split(' '), '--json'];
  const printed = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  await createProgram(args).parseAsync(args, { from: 'user' });
  return printed.mock.lastCall?.[0];
}

test('every command, argument and option has help', () => {
  const bare = family(createProgram()).flatMap((command) => [
    ...(command.description() ? [] : [command.name()]),
    ...[...command.registeredArguments, ...command.options]
      .filter(({ description }) => !description)
      .map((part) => `${command.name()} ${part.name()}`),
  ]);
  expect(bare).toEqual([]);
});

test('every command that a message or a page suggests exists', () => {
  const paths = ['lib', 'app', 'components'].flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
      .filter((path) => /\.tsx?$/.test(path) && !path.includes('generated'))
      .map((path) => join(folder, path)),
  );
  const mentions = paths.flatMap((path) =>
    [...readFileSync(join(ROOT, path), 'utf8').matchAll(/(?:[`"'>]|: |\\n)envhub ([a-z][a-z -]*)/g)].map(
      ([, words]) => ({ path, words }),
    ),
  );
  expect(mentions.length).toBeGreaterThan(50);
  const program = createProgram();
  const unknown = mentions.filter(({ words }) => {
    let command: Command | undefined = program;
    for (const word of words.split(' ').filter(Boolean)) {
      if (!command?.commands.length || word.startsWith('-')) break;
      command = command.commands.find((each) => [each.name(), ...each.aliases()].includes(word));
    }
    return !command;
  });
  expect(unknown).toEqual([]);
});

test('an upload that meets the rate limit is sent again, whole: a folder, a file and a pipe', async () => {
  const rows = `task,reward\n${'t1,1\n'.repeat(200_000)}`;
  const [file, pipe] = [join(writeEnvironment({ 'a.csv': rows }), 'a.csv'), join(scratchFolder(), 'pipe')];
  execFileSync('mkfifo', [pipe]);
  const piped = writeFile(pipe, rows);
  for (const line of [
    `push ${writeEnvironment(sums())}`,
    ...[file, pipe].map((path) => `results import ${path} --env a/b`),
  ]) {
    refusals = 2;
    await envhub(line);
  }
  await piped;
  const [archive, ...tables] = received;
  expect(gunzipSync(archive).toString()).toContain('What is 3 + 3?');
  expect(tables.map((table) => table.toString() === rows)).toEqual([true, true]);
});

const flagsOf = (role: string) =>
  `--${role}base-url http://m --${role}api-key-env MODEL_KEY --${role}input-price 1 --${role}output-price 2 --${role}cache-write-price 3`;
const CHOICE = { model: 'm', baseUrl: 'http://m', apiKey: 'key', price: { input: 1, output: 2, cacheWrite: 3 } };

test.each([
  [`eval a/b --model m ${flagsOf('')}`, CHOICE],
  [
    `eval a/b --judge-model m ${flagsOf('judge-')} --panel-model n`,
    { judge: CHOICE, panel: [{ model: 'n', apiKey: 'key' }] },
  ],
  [
    `eval a/b --cast user=m ${flagsOf('cast-')} --cast opponent=n --cast-input-price opponent=0`,
    { cast: { user: CHOICE, opponent: { price: { input: 0, output: 2 } } } },
  ],
  [`scan start r --question q --model m ${flagsOf('')}`, { reader: CHOICE }],
  [`complete r --model m ${flagsOf('')} --budget 5`, { agent: CHOICE, budgetUsd: 5 }],
  [`connect a/b --judge-model m ${flagsOf('judge-')}`, { judge: CHOICE }],
  [
    `grow start a/b --model m ${flagsOf('')} --checker-model m ${flagsOf('checker-')} --setup s --setup-input-price 4 --setup-output-price 5`,
    { proposer: CHOICE, checker: CHOICE, setup: 's', setupPrice: { input: 4, output: 5 } },
  ],
  [
    'runs resume --panel-api-key-env MODEL_KEY --cast-api-key-env user=MODEL_KEY r',
    { panelApiKeys: ['key'], castApiKeys: { user: 'key' } },
  ],
  ['fork a/b --private', { visibility: 'private' }],
  ['jobs edit j --public', { visibility: 'public' }],
])('flags are spelled alike wherever they stand (%#)', async (line, body) => {
  await envhub(line);
  expect(JSON.parse(received[0].toString())).toMatchObject(body);
});

test.each([
  ['eval a/b --judge-api-key-env MODEL_KEY', 'Name the judge with --judge-model.'],
  ['eval a/b --cast user=m --cast-base-url usr=http://m', 'Name the model with --cast usr=MODEL.'],
  ['audit a/b --budget 5', '--budget is for a new audit.'],
  ['admin takedown a/b@1.0.0 --reason spam', 'A takedown covers all versions.'],
  ['pull a/b --version 2.0.0', 'owner/name@version'],
])('"%s" is refused, and not carried out in part', async (line, message) => {
  await expect(envhub(line)).rejects.toThrow(message);
  expect(received).toEqual([]);
});

test("a later hub's error code and stage of progress are no obstacle, and a reply that is cut off says so", async () => {
  const later = [
    { progress: { stage: 'signing', fraction: null, tasks: 0 } },
    { error: { code: 'unsigned', message: 'Sign it.' } },
  ];
  answer = { type: PROGRESS_TYPE, text: jsonLines(later) };
  await expect(envhub(`push ${writeEnvironment(sums())}`)).rejects.toMatchObject({
    code: 'unsigned',
    message: 'Sign it.',
  });
  answer = { type: 'application/json', text: '{"ref": "a/' };
  await expect(envhub('info a/b')).rejects.toMatchObject({
    code: 'unavailable',
    message: expect.stringContaining('cut off'),
  });
});
