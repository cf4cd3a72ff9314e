import { text } from 'node:stream/consumers';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJson } from '@/lib/core/json';
import { restoredText, tableOf, writeTable } from '@/lib/formats/export';

const written = (values: unknown[], format: 'csv' | 'jsonl' = 'csv', bom = false) =>
  text(writeTable(tableOf('t', { n: () => 1, '=value': (value) => value }, values), { format, bom }));
const cells = async (values: unknown[]) => (parse(await written(values)) as string[][]).map(([, cell]) => cell);

test('text that a spreadsheet would run stays text, and numbers stay numbers', async () => {
  const values = [
    '=1+1',
    '+SUM(A1)',
    '-2+3',
    '@x',
    '\t=1',
    ' =1',
    -0.5,
    '-5',
    parseJson('9007199254740993'),
    null,
    { a: 1 },
  ];
  expect((await cells(values)).join('|')).toBe(
    `'=value|'=1+1|'+SUM(A1)|'-2+3|'@x|'\t=1|' =1|-0.5|-5|9007199254740993||{"a":1}`,
  );
  expect(await written(['a;=1', 'b\n=1'])).toContain('1,"a;=1"\r\n1,"b\n=1"\r\n');
});

test('any text comes back as it was', async () => {
  const texts = fc.array(fc.string({ unit: fc.constantFrom(...`'=-1 a,"\n\r\té`) }));
  await fc.assert(
    fc.asyncProperty(texts, async (values) => {
      expect((await cells(values)).slice(1).map(restoredText)).toEqual(values);
    }),
    { seed: 3 },
  );
});

test('JSON Lines keeps every value exactly', async () => {
  expect(await written(['=\0', parseJson('1.0')], 'jsonl')).toBe('{"n":1,"=value":"=\\u0000"}\n{"n":1,"=value":1.0}\n');
});

test('rows are pulled only as fast as they are read', async () => {
  let made = 0;
  async function* endless() {
    for (;;) yield made++;
  }
  const chunks = writeTable(tableOf('t', { text: () => 'x'.repeat(1000) }, endless()), { format: 'csv', bom: true });
  expect(String((await chunks.next()).value).slice(0, 5)).toBe('\uFEFFtext');
  expect(made).toBeLessThan(100);
});
