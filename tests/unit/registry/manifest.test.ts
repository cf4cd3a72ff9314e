import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { manifestJsonSchema } from '@/lib/core/manifest';
import { readManifest } from '@/lib/formats/manifest/read';
import { refusalOf } from '../../support/archives';

const TEXT = `format: 1
name: sums
version: 1.0.0
description: Café sums
dataset:
  splits:
    test: { file: data/test.jsonl, hidden: true }
harness:
  system: 'End with "A: <number>".'
  limits: { turns: 10 }
scoring:
  rubric:
    - name: correct
      type: number
`;
const read = (content: string | Buffer) => readManifest(Buffer.from(content)).manifest;

test('defaults are filled in', () => {
  expect(read(TEXT)).toMatchObject({ tags: [], harness: { tools: [] }, scoring: { pass: 1, rubric: [{ weight: 1 }] } });
});

test.each<[string, string | Buffer]>([
  ['a byte-order mark and CRLF', `\uFEFF${TEXT.replaceAll('\n', '\r\n')}`],
  ['UTF-16', iconv.encode(TEXT, 'utf-16le', { addBOM: true })],
  ['Windows-1252', iconv.encode(TEXT, 'windows-1252')],
  ['a Windows path', TEXT.replace('data/test', '.\\data\\test')],
  ['yes for true', TEXT.replace('true', 'yes')],
  ['quoted numbers', TEXT.replace('format: 1', 'format: "1"').replace('10', '"10"')],
  ['keys left empty', `${TEXT}tags:\nlicense:\n`],
  ['unquoted prose with a colon', TEXT.replace(`'End with "A: <number>".'`, 'End with "A: <number>".  # why')],
])('a manifest with %s reads like a clean one', (_, content) => {
  expect(read(content)).toEqual(read(TEXT));
});

test('text that looks like a number keeps its spelling', () => {
  expect(read(`${TEXT.replace('name: sums', 'name: 007')}tags: [1.10]\n`)).toMatchObject({
    name: '007',
    tags: ['1.10'],
  });
});

test.each([
  ['scoring:', 'scorring:', 'envhub.yaml:11: scorring: This key is not known. Did you mean "scoring"?'],
  ['turns', 'command_seconds', /^envhub\.yaml:10: .*Did you mean "commandSeconds"\?$/],
  ['  system', 'tags: []\nsystem: x\nx:\n  system', /:10: system: .*belongs under harness/],
  ['type: number', 'type: nubmer', /^envhub\.yaml:14: scoring\.rubric\.0\.type: .*Did you mean "number"\?$/],
  ['type: number', 'type: number\n      extrct: x', /:15: .*Did you mean "extract"/],
  ['      type: number\n', '', /:13: .*This is missing\. Use one of: exact/],
  ['1.0.0', '1.0', /:3: version: Use a semantic version/],
  ['name: sums', 'name: My Sums', /:2: name: Use 1 to 64 lowercase/],
  ['name: sums\n', '', /name: This is missing/],
  ['test:', 'Test:', /:7: dataset\.splits\.Test: Use 1 to 64/],
  ['data/test', '../test', /:7: .*leaves the environment's folder/],
  ['turns: 10', 'turns: many', /:10: harness\.limits\.turns: This must be a number/],
  ['  limits', '\tlimits', /:10: .*Indent with spaces/],
  ['format: 1', 'format:\u00A01', /:1: .*no-break space/],
  ['format: 1', 'format: 1\nformat: 1', /:2: .*Remove one of the two/],
  ['type: number', 'type: number\n      extract: "\\d+"', /:15: .*single quotes/],
  ['type: number', 'type: number\n      extract: "\\bA"', /:15: .*backspace/],
  [
    '  rubric',
    '  reference: {target}\n  rubric',
    /:12: scoring\.reference: This must be text\. Put it in single quotes/,
  ],
  [TEXT, '', /holds no settings/],
])('%j written as %j is refused with its line and fix', async (from, to, expected) => {
  const { code, message } = await refusalOf(() => read(TEXT.replace(from, to)));
  expect(code).toBe('invalid_manifest');
  if (typeof expected === 'string') expect(message).toBe(expected);
  else expect(message).toMatch(expected);
});

test('aliases that multiply and endless nesting are refused', async () => {
  const levels = Array.from({ length: 12 }, (_, n) => `k${n + 1}: &k${n + 1} [${Array(9).fill(`*k${n}`).join(', ')}]`);
  for (const text of [['k0: &k0 [x]', ...levels].join('\n'), `a: ${'['.repeat(20_000)}`]) {
    expect((await refusalOf(() => read(text))).code).toBe('invalid_manifest');
  }
});

test('the JSON Schema asks only for what an author must write', () => {
  const { required } = z.object({ required: z.array(z.string()) }).parse(manifestJsonSchema());
  expect(required).toEqual(['format', 'name', 'version', 'dataset', 'scoring']);
});
