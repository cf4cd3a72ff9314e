import { gzipSync } from 'node:zlib';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import type { Problem } from '@/lib/core/errors';
import { stringifyJson } from '@/lib/core/json';
import { columnKnower } from '@/lib/formats/dataset/columns';
import { LIMITS } from '@/lib/formats/limits';
import type { Row, RowOptions } from '@/lib/formats/tables/row';
import { readRows } from '@/lib/formats/tables/rows';
import { refusalOf, streamOf } from '../../support/archives';

async function read(name: string, content: string | Buffer, options: RowOptions = {}, chunkSize?: number) {
  const rows: Row[] = [];
  const source = { name, open: () => streamOf(Buffer.from(content), chunkSize) };
  for await (const row of readRows(source, { knowsColumn: columnKnower({}), ...options })) rows.push(row);
  return rows;
}
const valuesOf = async (...args: Parameters<typeof read>) => (await read(...args)).map(({ values }) => values);

const ROWS = [
  { input: 'Café, au lait?', target: '00420' },
  { input: 'Say "hi"\nthen go', target: '1,5' },
];
const CSV = 'input,target\n"Café, au lait?",00420\n"Say ""hi""\nthen go","1,5"\n';
const JSONL = ROWS.map((row) => `${JSON.stringify(row)}\n`).join('');
const PRETTY = JSON.stringify(ROWS, null, 2);

describe.each([
  ['t.csv', CSV],
  ['t.tsv', stringify(ROWS, { header: true, delimiter: '\t' })],
  ['t.jsonl', JSONL],
  ['t.json', PRETTY],
])('%s reads the same', (name, text) => {
  test.each<[string, string | Buffer]>([
    ['as it is', text],
    ['with a byte-order mark and CRLF', `\uFEFF${text.replaceAll('\n', '\r\n')}`],
    ['with CR', text.replaceAll('\n', '\r')],
    ['with doubled CRs', text.replaceAll('\n', '\r\r\n')],
    ['with no last line end', text.trimEnd()],
    ['between empty lines', `\n\n${text}\n \n`],
    ['with a DOS end mark', `${text}\x1a`],
    ['in UTF-16', iconv.encode(text, 'utf-16le', { addBOM: true })],
    ['in UTF-16 with no mark', iconv.encode(text, 'utf-16be')],
    ['in Windows-1252', iconv.encode(text, 'windows-1252')],
    ['gzipped', gzipSync(text)],
    ['in a Markdown fence', `\`\`\`data\n${text.trimEnd()}\n\`\`\`\n`],
  ])('%s, wherever its chunks end', async (_, content) => {
    expect(await valuesOf(name, content)).toEqual(ROWS);
    expect(await valuesOf(name, content, {}, 1)).toEqual(ROWS);
  });
});

test.each([
  ['semicolons', 't.csv', stringify(ROWS, { header: true, delimiter: ';' })],
  ["Excel's sep= line", 't.csv', `sep=|\n${stringify(ROWS, { header: true, delimiter: '|' })}`],
  ['a title above the header', 't.csv', `Questions,\nExported,today\n\n${CSV}`],
  ['a title that is a column name', 't.csv', `Question\n${CSV}`],
  ['empty rows and columns', 't.csv', 'input,target,,\n,,,\n"Café, au lait?",00420,,\n"Say ""hi""\nthen go","1,5",,\n'],
  ['spaces after commas', 't.csv', 'input, target\n"Café, au lait?", 00420\n"Say ""hi""\nthen go", "1,5"\n'],
  ["pandas' row numbers", 't.csv', ',input,target\n0,"Café, au lait?",00420\n1,"Say ""hi""\nthen go","1,5"\n'],
  ['a repeated header', 't.csv', `${CSV}input,target\n`],
  ['an array named .jsonl', 't.jsonl', PRETTY],
  ['lines named .json', 't.json', JSONL],
  ['indented objects named .jsonl', 't.jsonl', ROWS.map((row) => JSON.stringify(row, null, 2)).join('\n')],
  ['rows wrapped in an object', 't.json', JSON.stringify({ name: 'x', examples: ROWS })],
])('%s: the same rows', async (_, name, text) => {
  expect(await valuesOf(name, text)).toEqual(ROWS);
});

test("Python's NaN and Infinity are read with one warning, and text is not mistaken for them", async () => {
  const warnings: Problem[] = [];
  const line = '{"input": "NaN, \\" NaN", "a": NaN, "b": [-Infinity]}\n';
  const [row] = await valuesOf('t.jsonl', line + line, { onWarning: (warning) => warnings.push(warning) });
  expect(row).toEqual({ input: 'NaN, " NaN', a: null, b: ['-Infinity'] });
  expect(warnings).toMatchObject([{ line: 1, message: expect.stringContaining('holds NaN or Infinity') }]);
});

test('numbers keep their spelling, and a key named __proto__ is only a key', async () => {
  const line = '{"a":9007199254740993,"b":1.0,"c":"00420","d":1e400,"__proto__":{"e":-0}}';
  expect(stringifyJson(await valuesOf('t.jsonl', line))).toBe(`[${line}]`);
});

test('a stray quote inside a cell is text', async () => {
  expect(await valuesOf('t.csv', 'input,target\nA 5" nail,"Yes" she said\n')).toEqual([
    { input: 'A 5" nail', target: '"Yes" she said' },
  ]);
});

test('a row knows the line that it starts on', async () => {
  const lines = async (name: string, text: string) => (await read(name, text)).map(({ place }) => place.line);
  expect(await lines('t.csv', `Title\n\n${CSV}\nlast,row\n`)).toEqual([4, 5, 8]);
  expect(await lines('t.json', PRETTY)).toEqual([2, 6]);
});

test('any cells that a CSV writer saves come back unchanged', async () => {
  const cell = fc.string({ unit: fc.constantFrom(...'a1 ,;\t|"\n\\é😀#{') });
  const rows = fc.array(fc.record({ input: cell.map((text) => `${text}?`), target: cell }), { minLength: 1 });
  await fc.assert(
    fc.asyncProperty(rows, fc.constantFrom(',', ';', '\t'), async (written, delimiter) => {
      expect(await valuesOf('t.csv', stringify(written, { header: true, delimiter }), {}, 7)).toEqual(written);
    }),
    { seed: 1, numRuns: 150 },
  );
});

test('any objects that a JSON writer saves come back unchanged', async () => {
  const rows = fc.array(fc.record({ input: fc.string({ unit: 'binary' }), more: fc.jsonValue({ maxDepth: 3 }) }));
  await fc.assert(
    fc.asyncProperty(rows, fc.nat(2), async (written, indent) => {
      expect(stringifyJson(await valuesOf('t.json', JSON.stringify(written, null, indent), {}, 7))).toBe(
        JSON.stringify(written),
      );
    }),
    { seed: 1, numRuns: 100 },
  );
});

describe('encodings that cannot be told apart', () => {
  const russian = iconv.encode('input,target\nПривет,да\n', 'windows-1251');

  test('are refused rather than garbled, and read once named', async () => {
    expect((await refusalOf(read('t.csv', russian))).message).toMatch(/^t\.csv:2: .*`encoding`/);
    expect(await valuesOf('t.csv', russian, { encoding: 'windows-1251' })).toEqual([{ input: 'Привет', target: 'да' }]);
  });

  test('a guess of Windows-1252 is told', async () => {
    const warnings: Problem[] = [];
    await read('t.csv', iconv.encode(CSV, 'windows-1252'), { onWarning: (one) => warnings.push(one) });
    expect(warnings).toMatchObject([{ line: 2, message: expect.stringContaining('Windows-1252') }]);
  });
});

test.each<[string, string, string | Buffer, RegExp]>([
  ['broken JSON', 't.jsonl', `${JSONL}{"input": "x",}\n`, /^t\.jsonl:3: This is not valid JSON/],
  ['broken JSON inside an array', 't.json', '[\n{\n"a": "x"\n"b": "y"}]', /^t\.json:4: row 1: This is not valid JSON/],
  ['a printed Python dict', 't.jsonl', "{'input': 'x'}", /json\.dumps/],
  ['a row that is no object', 't.jsonl', `${JSONL}[1]`, /:3: A row must be a JSON object/],
  ['an array cut short', 't.json', PRETTY.slice(0, -2), /ends before its array/],
  ['deep nesting', 't.jsonl', `{"a":${'['.repeat(64)}${']'.repeat(64)}}`, /nested more than 64/],
  ['very deep nesting', 't.jsonl', `{"n":1.0,"a":${'['.repeat(100_000)}${']'.repeat(100_000)}}`, /nested more than 64/],
  ['too many cells', 't.csv', `${CSV}a,b,c\n`, /^t\.csv:5: The row has 3 cells, and the header 2/],
  ['a quote that never closes', 't.csv', `${CSV}"a,b\nc,d\n`, /^t\.csv:5: A quote opens/],
  ['a quote that swallows the next row', 't.csv', 'input,target\n"a,b\n"c",d\n', /^t\.csv:2: A quote opens/],
  ['a column named twice', 't.csv', 'input,input\na,b\n', /:1: Two columns are named "input"/],
  [
    'one bad byte in UTF-8',
    't.csv',
    Buffer.concat([Buffer.from(CSV), Buffer.from('\xe9,x\n', 'latin1')]),
    /:5: This line is not UTF-8/,
  ],
  ['a gzip cut short', 't.jsonl.gz', gzipSync(JSONL).subarray(0, -9), /cut short/],
  ['an Excel 97 workbook', 't.csv', Buffer.from('d0cf11e0a1b11ae1', 'hex'), /Excel 97 workbook.* Save it as/],
  ['a Git LFS pointer', 't.jsonl', 'version https://git-lfs.github.com/spec/v1\n', /git lfs pull/],
])('%s is refused by name', async (_, name, content, message) => {
  expect(await refusalOf(read(name, content))).toMatchObject({
    code: 'invalid_dataset',
    message: expect.stringMatching(message),
  });
});

test.each([
  ['t.jsonl', '{"input":"'],
  ['t.json', '[{"input":"'],
  ['t.csv', 'input,target\n'],
])('a row of %s past the limit is refused', async (name, start) => {
  expect((await refusalOf(read(name, start + 'x'.repeat(LIMITS.rowCharacters + 1)))).code).toBe('too_large');
});

test('a small gzip that unpacks past the budget is refused', async () => {
  const refusal = await refusalOf(read('t.jsonl.gz', gzipSync('\n'.repeat(200_000)), { budget: { bytes: 100_000 } }));
  expect(refusal.code).toBe('too_large');
});

test("a long header counts once for each row, as it would in the file's JSON Lines twin", async () => {
  const table = (rows: number) => `input,${'n'.repeat(1000)}\n${'a\n'.repeat(rows)}`;
  expect(await read('t.csv', table(90), { budget: { bytes: 100_000 } })).toHaveLength(90);
  expect((await refusalOf(read('t.csv', table(110), { budget: { bytes: 100_000 } }))).code).toBe('too_large');
});

test('endless empty lines are refused', async () => {
  expect((await refusalOf(read('t.jsonl', '\n'.repeat(LIMITS.rows + 1)))).message).toMatch(/3,000,000 rows at most/);
});
