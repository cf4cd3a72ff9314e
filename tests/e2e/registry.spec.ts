import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import type { Progress } from '@/lib/core/api/progress';
import * as registry from '@/lib/core/api/registry';
import { clientFor } from '../support/client';
import { scratchFolder, sums, writeEnvironment } from '../support/environments';
import { serve, viewerHandler } from '../support/huggingface';
import { workbookOf, zipOf } from '../support/workbooks';
import { visit } from './checks';
import { expect, test } from './fixtures';

function upload(url: string, token: string, body: Buffer) {
  const headers = { authorization: `Bearer ${token}` };
  return fetch(`${url}/api/v1/environments`, { method: 'POST', headers, body: new Uint8Array(body) });
}

const tarOf = (dir: string) => execFileSync('tar', ['czf', '-', '-C', dir, '.'], { maxBuffer: Infinity });

test('an author starts an environment, publishes it, and pulls the same bytes', async ({ user }) => {
  const dir = join(scratchFolder(), 'My Sums');
  await user.cliJson(['init', dir]);
  writeEnvironment({ 'run.sh': 'echo hi', 'logo.bin': Buffer.from([0, 255, 13, 10]) }, dir);
  chmodSync(join(dir, 'run.sh'), 0o755);
  const { digest, warnings } = await user.cliJson(['validate', dir]);
  expect(warnings).toEqual([]);
  const ref = `${user.name}/my-sums@1.0.0`;
  expect(await user.cliJson(['push', dir])).toMatchObject({ ref, digest, created: true });

  writeEnvironment({ '.gitignore': 'logs/', 'logs/run.txt': 'x', '.env': 'KEY=1' }, dir);
  expect(await user.cliJson(['push'], { cwd: dir })).toMatchObject({ digest, created: false });

  const copy = join(scratchFolder(), 'copy');
  const { files } = await user.cliJson(['pull', `${user.name}/my-sums@${digest}`, copy]);
  expect(files).toEqual(['README.md', 'data/test.jsonl', 'envhub.yaml', 'logo.bin', 'run.sh']);
  for (const path of files) expect(readFileSync(join(copy, path))).toEqual(readFileSync(join(dir, path)));
  expect(statSync(join(copy, 'run.sh')).mode & 0o100).toBe(0o100);
  expect(await user.cliJson(['push', copy])).toMatchObject({ digest, created: false });

  writeEnvironment({ 'README.md': 'Edited' }, copy);
  expect(await user.cli(['pull', ref, copy])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('other content'),
  });
  expect(await user.cli(['push', copy])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Raise the version'),
  });
});

test("a spreadsheet's CSV gives the same tasks through the CLI, the API and the page", async ({ user, hub, page }) => {
  const dataset = { splits: { test: { file: 'sheet.csv' } } };
  const sheet = '\uFEFFinput,target\r\nWhich zip code?,00420\r\nWhich big number?,9007199254740993\r\n';
  const folder = (name: string) => writeEnvironment(sums({ name, dataset }, { 'sheet.csv': sheet }));
  await user.cliJson(['push', folder('by-cli')]);
  expect((await upload(hub.url, user.token, tarOf(folder('by-api')))).status).toBe(200);

  const { tasks } = await user.cliJson(['tasks', `${user.name}/by-cli`]);
  expect(tasks).toMatchObject([
    { prompt: 'Which zip code?', answer: '00420' },
    { prompt: 'Which big number?', answer: '9007199254740993' },
  ]);
  expect((await user.api(registry.listTasks, { params: { owner: user.name, name: 'by-api' } })).tasks).toEqual(tasks);
  await visit(page, `/${user.name}/by-api`);
  await expect(page.getByRole('main')).toContainText('Which zip code?');
  await expect(page.getByRole('main')).toContainText('00420');
});

test('a zipped workbook and a fetched Hugging Face dataset give the same tasks, with progress and warnings', async ({
  user,
}) => {
  const rows = [
    { question: 'Zip code?', answer: '00420' },
    { question: 'Zip code?', answer: '00420' },
  ];
  const viewer = await serve(viewerHandler({ 'acme/codes': { configs: { main: { test: rows } }, token: 'hf_hush' } }));
  const dir = scratchFolder();
  const env = { ENVHUB_HF_URL: viewer.url, HF_TOKEN: 'hf_hush', NO_PROXY: '127.0.0.1', no_proxy: '127.0.0.1' };
  const fetched = await user.cliJson(['fetch', 'acme/codes', dir], { env }).finally(viewer.close);
  expect(fetched.files).toEqual(['data/test.jsonl', 'envhub.yaml']);
  const pushed = await user.cliJson(['push', dir]);
  expect(pushed.warnings).toMatchObject([{ message: expect.stringContaining('1 of the 2 tasks in "test" repeats') }]);

  const steps: Progress['stage'][] = [];
  const publish = (cells: Parameters<typeof workbookOf>[0][string], version: string) => {
    const manifest = readFileSync(join(dir, 'envhub.yaml'), 'utf8')
      .replace('.jsonl', '.xlsx')
      .replace('1.0.0', version);
    const archive = zipOf({ 'codes/envhub.yaml': manifest, 'codes/data/test.xlsx': workbookOf({ Tasks: cells }) });
    const upload = { contentType: 'application/zip', data: () => Readable.from([archive]) };
    return user.api(registry.publishEnvironment, { upload, onProgress: ({ stage }) => steps.push(stage) });
  };
  const padded = ['Zip code?', { number: '420', format: '00000' }];
  const { ref } = await publish([['Question', 'Answer'], padded, padded], '2.0.0');
  expect(steps).toEqual(expect.arrayContaining(['checking', 'storing']));
  const tasksOf = async (version: string) =>
    (await user.api(registry.listTasks, { params: { owner: user.name, name: 'codes' }, query: { version } })).tasks;
  expect(ref).toBe(`${user.name}/codes@2.0.0`);
  expect(await tasksOf('2.0.0')).toEqual(await tasksOf('1.0.0'));
  // A refusal that comes after the first progress still has its code and its place.
  await expect(
    publish(
      [
        ['Question', 'Answer'],
        [null, 'Total'],
      ],
      '3.0.0',
    ),
  ).rejects.toMatchObject({
    code: 'invalid_dataset',
    problems: [{ file: 'data/test.xlsx', line: 2 }],
  });
});

test('`tasks` follows every page and keeps large numbers whole', async ({ user }) => {
  const rows = Array.from({ length: 1200 }, (_, n) => `{"id":${n},"question":"Q${n}","answer":9007199254740993}\n`);
  const { ref } = await user.cliJson(['push', writeEnvironment(sums({}, { 'data/test.jsonl': rows.join('') }))]);
  const { stdout } = await user.cli(['tasks', ref, '--json']);
  expect(JSON.parse(stdout).tasks.map(({ id }: { id: string }) => id)).toEqual(rows.map((_, n) => String(n)));
  expect(stdout.match(/"answer":9007199254740993\b/g)).toHaveLength(1200);
});

test('a maintainer hides a split, opens the environment and yanks a version', async ({ user, hub }) => {
  const visitor = clientFor({ url: hub.url });
  const splits = { test: { file: 'data/test.jsonl' }, secret: { file: 'secret.jsonl', hidden: true } };
  const dir = writeEnvironment(
    sums({ dataset: { splits } }, { 'secret.jsonl': [{ question: 'Secret?', answer: '7' }] }),
  );
  const { ref, digest } = await user.cliJson(['push', dir, '--private']);
  const name = `${user.name}/sums`;
  expect(JSON.parse((await visitor.cli(['info', name, '--json'])).stdout).error.code).toBe('not_found');

  await user.cliJson(['visibility', name, 'public']);
  expect((await visitor.cliJson(['list', '--owner', user.name])).environments).toMatchObject([{ ref, taskCount: 4 }]);
  const [theirs, mine] = [scratchFolder(), scratchFolder()];
  expect(await visitor.cliJson(['pull', name, theirs])).toMatchObject({ digest, withheld: ['secret.jsonl'] });
  expect(existsSync(join(theirs, 'secret.jsonl'))).toBe(false);
  await user.cliJson(['pull', name, mine]);
  expect(await user.cliJson(['push', mine])).toMatchObject({ digest, created: false });

  await user.cliJson(['yank', ref, '--reason', 'Wrong answers']);
  expect((await visitor.cli(['versions', name])).stdout).toContain('yanked: Wrong answers');
  expect(await user.cliJson(['unyank', ref])).toMatchObject({ yanked: false, latest: true });
});

test('REST refuses with a status, a code and the place at fault', async ({ user, hub }) => {
  const send = async (body: Buffer, token = user.token) => {
    const response = await upload(hub.url, token, body);
    return { status: response.status, ...(await response.json()).error };
  };
  const good = tarOf(writeEnvironment(sums()));
  expect(await send(good, 'wrong')).toMatchObject({ status: 401 });
  expect(await send(good.subarray(0, -20))).toMatchObject({ status: 422, code: 'invalid_archive' });
  // Refused at its first bytes, while the rest is still on its way.
  expect(await send(Buffer.alloc(20_000_000, 'x'))).toMatchObject({ status: 422, code: 'invalid_archive' });
  expect(await send(tarOf(writeEnvironment(sums({}, { 'data/test.jsonl': '\n{oops' }))))).toMatchObject({
    status: 422,
    code: 'invalid_dataset',
    problems: [{ file: 'data/test.jsonl', line: 2, fix: expect.any(String) }],
  });
  expect(await send(good)).toEqual({ status: 200 });
  expect(await send(tarOf(writeEnvironment(sums({ tags: ['new'] }))))).toMatchObject({
    status: 409,
    code: 'version_conflict',
  });
});

test("a publisher's page is downloaded, never shown", async ({ user, request }) => {
  const html = '<script>alert(1)</script>';
  await user.cliJson(['push', writeEnvironment(sums({}, { 'a "é".html': html }))]);
  const response = await request.get(`/api/v1/environments/${user.name}/sums/file`, { params: { path: 'a "é".html' } });
  expect(await response.text()).toBe(html);
  expect(response.headers()).toMatchObject({
    'content-type': 'application/octet-stream',
    'content-disposition': expect.stringMatching(/^attachment;/),
    'x-content-type-options': 'nosniff',
  });
  expect(await (await request.get('/api/v1/manifest.schema.json')).json()).toMatchObject({ title: 'envhub.yaml' });
});
