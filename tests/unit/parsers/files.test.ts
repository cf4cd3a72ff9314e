import fc from 'fast-check';
import { expect, test } from 'vitest';
import { HubError } from '@/lib/core/errors';
import { refusalOf } from '../../support/archives';
import { FILE_READERS } from './file-readers';
import { seeded, spoiltFile } from './mutations';

test.each(Object.entries(FILE_READERS))('%s is read, or refused in our own words', async (_name, reader) => {
  await expect(reader.read(reader.files)).resolves.toBeDefined();
  const property = fc.asyncProperty(spoiltFile(reader.files, reader.parsed), async ({ path, content }) => {
    await reader.read({ ...reader.files, [path]: content }).catch((error: unknown) => {
      if (!(error instanceof HubError)) throw error;
      expect(error.message).not.toMatch(/\[object Object\]/);
    });
  });
  await fc.assert(property, seeded(6));
});

test.each([
  ['a Harbor task', 'environment/docker-compose.yaml', 'services: { main: { environment: { A: &self [*self] } } }'],
  ['an OpenEnv package', 'openenv.yaml', `name: ${'['.repeat(5000)}${']'.repeat(5000)}`],
  ['templates/answers', 'envhub.yaml', 'package: { kind: verifiers, name: a, args: &self { a: *self } }'],
])('%s is refused where %s has no bottom', async (name, path, content) => {
  const { read, files } = FILE_READERS[name];
  expect((await refusalOf(read({ ...files, [path]: content }))).message).toContain('nested more than 64 deep');
});

// Time in the square of the length would be minutes, or hours.
test.each([
  ['a Harbor task', 'instruction.md', `${'\n'.repeat(1_000_000)}Write the menu.`],
  ['a Harbor task', 'instruction.md', `${'#canary\n'.repeat(120_000)}Write the menu.`],
  ['results in JSON Lines', 'a.jsonl', `{"reward": NaN, "prompt": "${'\\"'.repeat(500_000)}`],
  ["an .eval log's parts", 'header.json', `{"accuracy": NaN, "note": "${'\\"'.repeat(500_000)}`],
])('%s with a long, repetitive %s is read or refused in time', async (name, path, content) => {
  const { read, files } = FILE_READERS[name];
  const outcome = await read({ ...files, [path]: content }).then(JSON.stringify, (error: HubError) => error.message);
  expect(outcome).toMatch(/"prompt\\":\\"Write the menu|not valid JSON/);
});

test('a Parquet run that claims a billion values is refused before it is expanded', async () => {
  const { read, files } = FILE_READERS.Parquet;
  const outcomes = new Set<string>();
  // The first column's pages start the file.
  for (let at = 4; at < 80; at++) {
    const bytes = Buffer.from(files['a.parquet']);
    bytes.set([0xfe, 0xff, 0xff, 0xff, 0x07, 0], at);
    await read({ 'a.parquet': bytes }).catch((error: HubError) => outcomes.add(error.message));
  }
  expect([...outcomes]).toContainEqual(expect.stringContaining('holds more values than it declares'));
});
