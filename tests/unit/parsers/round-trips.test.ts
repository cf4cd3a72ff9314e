// What we write, we read back unchanged.
import { createReadStream, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseExact, stringifyExact } from '@/lib/adapters/sandboxes/guest/exact-json.mjs';
import { bandText, parseBand } from '@/lib/core/band';
import { dateTimeMs, durationMs, durationText, timeText } from '@/lib/core/clock';
import { parseStreamTaskId, streamTaskId } from '@/lib/core/generator';
import { parseJson, stringifyJson } from '@/lib/core/json';
import { formatRef, parseRef } from '@/lib/core/names';
import { shellWord } from '@/lib/core/shell-word';
import { callsInText } from '@/lib/engine/drivers/text-protocol';
import { commandsOf } from '@/lib/engine/flags/shell';
import { packArchive } from '@/lib/formats/bundle/pack';
import { unpackArchive } from '@/lib/formats/bundle/unpack';
import { streamOf } from '../../support/archives';
import { scratchFolder, writeEnvironment } from '../../support/environments';
import { seeded } from './mutations';

const name = fc.stringMatching(/^[a-z0-9][a-z0-9._-]{0,8}[a-z0-9]$/);
const seconds = (most: number) => fc.nat(most).map((count) => count * 1000);
const share = fc.double({ min: 0, max: 1, noNaN: true });
const tags = fc.constantFrom('</tool_call>', '<tool_call>', '<think>', '</think>', '<tool_result', '"', '\\', '```');
const awkward = fc.array(fc.oneof(tags, fc.string({ unit: 'binary', maxLength: 3 }))).map((parts) => parts.join(''));

test.each<[string, fc.Arbitrary<never>, (value: never) => unknown]>([
  [
    'a ref',
    fc.record({ owner: name, name, version: name }, { noNullPrototype: true }),
    (ref) => parseRef(formatRef(ref)),
  ],
  [
    'a band',
    fc.tuple(share, share).map((ends) => ({ low: Math.min(...ends), high: Math.max(...ends), inclusive: true })),
    (band) => parseBand(bandText(band)),
  ],
  ['a duration', seconds(1e8), (ms) => durationMs(durationText(ms))],
  ['a time', seconds(2 ** 31 - 1), (ms) => dateTimeMs(timeText(ms))],
  [
    "a generated task's id",
    fc.record({ seed: fc.nat(), level: fc.integer({ min: 1, max: 999 }) }),
    (task) => parseStreamTaskId(streamTaskId(task)),
  ],
  [
    'JSON, with its numbers as they were spelled,',
    fc
      .tuple(fc.json(), fc.stringMatching(/^-?[1-9]\d{0,24}(\.\d{1,3})?(e\d{1,3})?$/))
      .map((parts) => `[${parts.join()}]`),
    (text) => stringifyJson(parseJson(text)),
  ],
  [
    "a script's JSON, with its large integers,",
    fc.tuple(fc.json(), fc.bigInt()).map((parts) => `[${parts.join()}]`),
    (text) => stringifyExact(parseExact(text)),
  ],
  ['a word for the shell', awkward, (word) => commandsOf(`echo ${shellWord(word)}`)[0].args[0]],
  [
    'a call in text',
    awkward,
    (text) => {
      const written = `<tool_call>\n${JSON.stringify({ name: 'write', arguments: { text } })}\n</tool_call>`;
      return JSON.parse(callsInText(written, 1)[0].arguments).text;
    },
  ],
] as never)('%s is read back as it was written', (_name, values, through) => {
  fc.assert(
    fc.property(values, (value) => void expect(through(value)).toEqual(value)),
    seeded(100),
  );
});

test('files come out of an archive as they went in', async () => {
  const path = fc.stringMatching(/^([a-zé日 -]{1,60}x\/){0,2}[a-zé日-]{1,70}\.txt$/);
  const file = fc.record({ path, content: fc.uint8Array({ maxLength: 1100, size: 'max' }), executable: fc.boolean() });
  const property = fc.asyncProperty(file, async ({ path: chosen, content, executable }) => {
    // With a file at its root, no folder is taken for a wrapper.
    const paths = ['README.md', chosen];
    const source = join(writeEnvironment({ content: Buffer.from(content) }), 'content');
    const open = () => createReadStream(source);
    const packed = await buffer(
      packArchive(paths.map((each) => ({ path: each, size: content.length, executable, open }))),
    );
    const files = await unpackArchive(streamOf(packed, 100), scratchFolder());
    expect(files.map((each) => [each.path, each.executable, readFileSync(each.location)]).sort()).toEqual(
      paths.map((each) => [each, executable, Buffer.from(content)]).sort(),
    );
  });
  await fc.assert(property, seeded(10));
});
