import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import type { SchemaElement } from 'hyparquet';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { describe, expect, test } from 'vitest';
import { HubError } from '@/lib/core/errors';
import { stringifyJson } from '@/lib/core/json';
import { columnKnower } from '@/lib/formats/dataset/columns';
import type { RowOptions } from '@/lib/formats/tables/row';
import { listSheets, readRows } from '@/lib/formats/tables/rows';
import { refusalOf, streamOf } from '../../support/archives';
import { COMPRESSORS } from '../../support/codecs';
import { withDeclaredSize, workbookOf, zipOf, type Cell } from '../../support/workbooks';

// The name is wrong on purpose: the content tells the format.
const sourceOf = (content: Buffer) => ({ name: 't.csv', open: () => streamOf(content) });

async function read(content: Buffer, options: RowOptions = {}) {
  const [rows, warnings] = [[] as Record<string, unknown>[], [] as string[]];
  const onWarning = ({ message }: { message: string }) => warnings.push(message);
  for await (const { values } of readRows(sourceOf(content), { knowsColumn: columnKnower({}), onWarning, ...options }))
    rows.push(values);
  return { rows, warnings };
}

const refusal = async (...call: Parameters<typeof read>) => (await refusalOf(read(...call))).message;

/** Whatever bytes are changed, the file is read or refused, and nothing else is thrown. */
async function survivesDamage(content: Buffer) {
  const changes = fc.array(fc.tuple(fc.integer({ min: 5, max: content.length - 1 }), fc.nat(255)), {
    minLength: 1,
    maxLength: 4,
  });
  const property = fc.asyncProperty(changes, async (bytes) => {
    const damaged = Buffer.from(content);
    for (const [at, value] of bytes) damaged[at] = value;
    await read(damaged).catch((error: unknown) => expect(error).toBeInstanceOf(HubError));
  });
  await fc.assert(property, { seed: 4, numRuns: 40 });
}

describe('a workbook', () => {
  const HEADER = ['question', 'answer'];
  const holding = (cell: Cell, settings?: string) => workbookOf({ Tasks: [HEADER, ['q', cell]] }, { settings });

  test.each<[string, Cell, string]>([
    ['text with leading zeros', '00420', '00420'],
    ['a padded number', { number: '420', format: '00000' }, '00420'],
    ['a long number as text', '9007199254740993', '9007199254740993'],
    ['a sum of tenths', { xml: '<f>0.1+0.2</f><v>0.30000000000000004</v>' }, '0.3'],
    ['a small number', { xml: '<v>9.9999999999999995E-8</v>' }, '0.0000001'],
    ['a percentage', { number: '0.25', format: 9 }, '25%'],
    ['money', { number: '1250', format: '"$"#,##0.00' }, '$1,250.00'],
    ["another country's money", { number: '1250', format: '#,##0 [$€-407]' }, '1,250 €'],
    ['a loss in brackets', { number: '-6', format: '0.00_);(0.00)' }, '-6.00'],
    ['a zero shown as a dash', { number: '0', format: '0;-0;"-"' }, '0'],
    ["a date in the reader's own format", { number: '45323', format: 14 }, '2024-02-01'],
    ['a date in a chosen format', { number: '45323.5', format: 'dd/mm/yyyy hh:mm' }, '01/02/2024 12:00'],
    ['a truth value', { type: 'b', xml: '<v>1</v>' }, 'TRUE'],
    ["a formula's text", { type: 'str', xml: '<f>A1</f><v>a &amp; b</v>' }, 'a & b'],
    [
      'rich text',
      { type: 'inlineStr', xml: '<is><r><t>東</t></r><r><rPr><b/></rPr><t>京</t></r><rPh><t>トウ</t></rPh></is>' },
      '東京',
    ],
    ['line ends and escapes', ' a_x000D_\nb _x005F_x0041_ ', ' a\nb _x0041_ '],
  ])('gives %s as a person sees it', async (_, cell, answer) => {
    expect(await read(holding(cell))).toEqual({ rows: [{ question: 'q', answer }], warnings: [] });
  });

  test('counts days from 1904 where it says so', async () => {
    const { rows } = await read(holding({ number: '43861', format: 14 }, '<workbookPr date1904="1"/>'));
    expect(rows[0]?.answer).toBe('2024-02-01');
  });

  test.each<[Cell, string, RegExp]>([
    [{ number: '0.996', format: '0.00' }, '1.00', /^B2 shows a rounded number, 1.00 for 0.996/],
    [{ xml: '<v>1.23456789012346E+19</v>' }, '12345678901234600000', /only 15 digits/],
    [{ xml: '<v>9007199254740993</v>' }, '9007199254740993', /only 15 digits/],
    [{ type: 'e', xml: '<f>1/0</f><v>#DIV/0!</v>' }, '#DIV/0!', /shows the error/],
    [{ xml: '<f>6*7</f><v>0</v>' }, '0', /may never have been computed/],
  ])('warns where %j may not be what was meant', async (cell, answer, warning) => {
    const { rows, warnings } = await read(holding(cell, '<calcPr fullCalcOnLoad="1"/>'));
    expect([rows[0]?.answer, ...warnings]).toEqual([answer, expect.stringMatching(warning)]);
  });

  test('gives results their unrounded numbers, and still their padded ids', async () => {
    const cells = [
      { number: '420', format: '00000' },
      { number: '0.996', format: '0%' },
    ];
    const { rows } = await read(workbookOf({ A: [HEADER, cells] }), { unrounded: true });
    expect(rows).toEqual([{ question: '00420', answer: '0.996' }]);
  });

  test('with a merged title, gaps, merged groups and a note at the side reads like the plain table', async () => {
    const rows = [
      [null, 'Quiz'],
      [],
      [],
      [null, ' Question ', 'ANSWER', 'topic'],
      [null, 'a', 1, 'sums'],
      [null, 'b', 2],
      [' '],
      [null, 'c', 3, null, 'check'],
    ];
    expect(await read(workbookOf({ A: { rows, merges: ['B1:D2', 'D5:D7'], hiddenRows: [6] } }))).toEqual({
      rows: [
        { Question: 'a', ANSWER: '1', topic: 'sums' },
        { Question: 'b', ANSWER: '2', topic: 'sums' },
        { Question: 'c', ANSWER: '3', topic: '', column_5: 'check' },
      ],
      warnings: [expect.stringMatching(/header is on line 4/), expect.stringMatching(/1 row is hidden/)],
    });
  });

  test('of several sheets takes the only table of tasks, and otherwise names those to choose from', async () => {
    const table = (question: string) => [HEADER, [question, 1]];
    const one = workbookOf({
      Old: { rows: table('old'), hidden: true },
      Notes: [['Read me']],
      Empty: [],
      Tasks: table('new'),
    });
    expect(await read(one)).toMatchObject({
      rows: [{ question: 'new' }],
      warnings: ['The sheet "Tasks" was read, and not "Notes".'],
    });
    expect(await listSheets(sourceOf(one))).toEqual(['Notes', 'Empty', 'Tasks', 'Old']);

    const two = workbookOf({ Train: table('a'), Notes: [['Read me']], Test: table('b') });
    expect(await refusal(two)).toMatch(/Several sheets could hold the rows: "Train", "Test"\. Name one/);
    expect((await read(two, { sheet: 'test' })).rows).toMatchObject([{ question: 'b' }]);
    expect(await refusal(two, { sheet: 'dev' })).toMatch(/no sheet "dev"\. The workbook has: "Train", "Notes", "Test"/);
    expect(await refusal(Buffer.from('question\na'), { sheet: 'dev' })).toMatch(/Only an xlsx workbook has sheets/);
  });

  test('keeps texts whole across the blocks that they are stored in', async () => {
    const texts = Array.from({ length: 300 }, (_, n) =>
      `${n}é😀`.repeat(1 + ((n * 37) % 101) * (n % 50 === 0 ? 40 : 1)),
    );
    const { rows } = await read(workbookOf({ A: [['question'], ...texts.map((text) => [text])] }));
    expect(rows.map(({ question }) => question)).toEqual(texts);
  });

  const plain = holding('a');
  const entities = '<!DOCTYPE sst [<!ENTITY a "aaaa">]><sst><si><t>&a;</t></si></sst>';
  test.each([
    [
      'a formula that was never computed',
      holding({ xml: '<f>6*7</f><v/>' }),
      /^t.csv:2: B2 has a formula with no saved result/,
    ],
    ['a bomb', withDeclaredSize(plain, 'xl/sharedStrings.xml', 2 ** 31), /1,024 MB at most/],
    ['a part that is larger than it says', withDeclaredSize(plain, 'xl/sharedStrings.xml', 10), /damaged/],
    [
      'entities of its own',
      workbookOf({ A: [['a']] }, { parts: { 'xl/sharedStrings.xml': entities } }),
      /undefined entity/,
    ],
    ['a download that was cut short', plain.subarray(0, -30), /damaged or cut short/],
    ['an OpenDocument file', zipOf({ mimetype: '', 'content.xml': '' }), /an OpenDocument file\. Save it as \.xlsx/],
    ['a zipped CSV file', zipOf({ 't.csv': 'a' }), /a zip archive\. Unpack it/],
    ['a gzipped workbook', gzipSync(plain), /Unpack it first/],
  ])('refuses %s', async (_, content, cause) => {
    expect(await refusal(content)).toMatch(cause);
  });

  test('survives damage', () => survivesDamage(plain));
});

describe('a Parquet file', () => {
  type Options = Partial<Parameters<typeof parquetWriteBuffer>[0]>;
  function parquetOf(schema: SchemaElement[], columns: Record<string, unknown[]>, options: Options = {}) {
    const columnData = Object.entries(columns).map(([name, data]) => ({ name, data }));
    const root = { name: 'root', num_children: columnData.length };
    return Buffer.from(parquetWriteBuffer({ columnData, schema: [root, ...schema], statistics: false, ...options }));
  }
  const optional = { repetition_type: 'OPTIONAL' } as const;
  const text = (name: string): SchemaElement => ({ name, type: 'BYTE_ARRAY', converted_type: 'UTF8', ...optional });

  test.each<[string, Omit<SchemaElement, 'name'>, unknown[], string]>([
    ['text', text('v'), ['00420', 'a\r\nb', null], '["00420","a\\r\\nb",null]'],
    ['int64', { type: 'INT64' }, [9007199254740993n, -(2n ** 63n), 7n], '[9007199254740993,-9223372036854775808,7]'],
    ['uint64', { type: 'INT64', converted_type: 'UINT_64' }, [2n ** 64n - 1n], '[18446744073709551615]'],
    [
      'decimals',
      { type: 'FIXED_LEN_BYTE_ARRAY', type_length: 13, converted_type: 'DECIMAL', precision: 30, scale: 2 },
      [1234567890123456789010n, -5n],
      '[12345678901234567890.10,-0.05]',
    ],
    ['floats', { type: 'FLOAT' }, [0.1, 1], '[0.1,1.0]'],
    ['dates', { type: 'INT32', converted_type: 'DATE' }, [19754, -1], '["2024-02-01","1969-12-31"]'],
    [
      'nanoseconds',
      { type: 'INT64', logical_type: { type: 'TIMESTAMP', unit: 'NANOS', isAdjustedToUTC: true } },
      [1700000000123456789n, -1_000_000n],
      '["2023-11-14T22:13:20.123456789Z","1969-12-31T23:59:59.999Z"]',
    ],
  ])('keeps every digit of %s', async (_, element, values, json) => {
    const { rows } = await read(parquetOf([{ ...element, ...optional, name: 'v' }], { v: values }));
    expect(stringifyJson(rows.map(({ v }) => v))).toBe(json);
  });

  test('says what JSON cannot hold, and drops the row numbers of pandas', async () => {
    const schema: SchemaElement[] = [
      { name: 'f', type: 'DOUBLE' },
      { name: 'b', type: 'BYTE_ARRAY' },
      { name: '__index_level_0__', type: 'INT32' },
    ];
    const columns = { f: [NaN], b: [Uint8Array.of(255)], __index_level_0__: [4] };
    expect(
      await read(
        parquetOf(
          schema.map((element) => ({ ...element, ...optional })),
          columns,
        ),
      ),
    ).toEqual({
      rows: [{ f: null, b: '/w==' }],
      warnings: [expect.stringMatching(/"f" holds NaN/), expect.stringMatching(/"b" .* Base64/)],
    });
  });

  const CHAT: SchemaElement[] = [
    text('id'),
    { name: 'messages', converted_type: 'LIST', num_children: 1, ...optional },
    { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
    { name: 'element', num_children: 2, ...optional },
    text('role'),
    text('content'),
  ];
  const chats = Array.from({ length: 700 }, (_, n) => ({
    id: `t${n}`,
    messages:
      n % 7 === 0
        ? null
        : Array.from({ length: n % 5 }, (_, turn) => ({ role: 'user', content: turn === 2 ? null : `${n} é ${turn}` })),
  }));
  const chatFile = (rows: typeof chats, options?: Options) =>
    parquetOf(CHAT, { id: rows.map(({ id }) => id), messages: rows.map(({ messages }) => messages) }, options);

  test.each<Options>([
    { codec: 'SNAPPY', rowGroupSize: 700 },
    { codec: 'UNCOMPRESSED', rowGroupSize: 300, pageSize: 200 },
    ...(['GZIP', 'ZSTD', 'LZ4_RAW'] as const).map((codec) => ({ codec, compressors: COMPRESSORS, pageSize: 1000 })),
  ])('gives lists of messages whole across pages and row groups, with $codec', async (options) => {
    expect((await read(chatFile(chats, options))).rows).toEqual(chats);
  });

  test('is refused where it is cut short, or unpacks past the budget', async () => {
    expect(await refusal(chatFile(chats).subarray(0, -20))).toMatch(/Parquet file is damaged or cut short/);
    const repeated = parquetOf([text('v')], { v: Array<string>(1000).fill('a'.repeat(1000)) });
    expect(repeated.length).toBeLessThan(2000);
    const name = 'n'.repeat(1000);
    for (const file of [repeated, parquetOf([text(name)], { [name]: Array<string>(1000).fill('a') })]) {
      expect((await refusalOf(read(file, { budget: { bytes: 100_000 } }))).code).toBe('too_large');
    }
  });

  test('is not mistaken for a table whose header starts alike', async () => {
    expect((await read(Buffer.from('PAR1,question\na,b'))).rows).toEqual([{ PAR1: 'a', question: 'b' }]);
  });

  test('survives damage', () => survivesDamage(chatFile(chats.slice(0, 20), { codec: 'UNCOMPRESSED' })));
});
