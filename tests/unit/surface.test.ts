// A program written against a release keeps working in every later one.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { breaksOf } from '../support/surface/breaks';
import { readRecord, RECORD_FILE, recordOf } from '../support/surface/record';
import { shapeOf } from '../support/surface/shapes';
import { surface } from '../support/surface/today';

const RELEASES = join(import.meta.dirname, '../fixtures/releases');
const today = surface();

test.each(readdirSync(RELEASES))('nothing that %s promised is broken', (release) => {
  expect(breaksOf(readRecord(readFileSync(join(RELEASES, release, RECORD_FILE), 'utf8')), today)).toEqual([]);
});

test('a record is read back as it was written', () => {
  expect(readRecord(recordOf(today))).toEqual(today);
});

test.each([
  ['operations › GET /runs/{id}'],
  ['operations › GET /runs/{id} › gives › rollouts › passed'],
  ['operations › POST /runs › takes body › sampling? › topP?'],
  ['commands › envhub runs show'],
  ['commands › envhub eval › takes › --trials?'],
  ['manifest › takes › scoring › rubric › [] › (type: number) › tolerance?'],
  ['settings › takes › ENVHUB_ALLOWED_HOSTS?'],
  ['errors › statuses › not_found'],
  ['metrics › envhub_workers'],
])('a release without %s is caught', (place) => {
  const later = structuredClone(today);
  const steps = place.split(' › ');
  delete steps.slice(0, -1).reduce((shape, step) => shape[step], later)[steps.at(-1)!];
  expect(breaksOf(today, later)).toEqual([`${place.replaceAll('?', '')} is gone`]);
});

const FIELDS = { name: z.string(), size: z.int().default(8), kind: z.enum(['a', 'b']), note: z.string().optional() };

test.each([
  ['takes', { more: z.string().optional() }, []],
  ['takes', { name: z.string().optional(), size: z.number().default(8), kind: z.enum(['a', 'b', 'c']) }, []],
  ['takes', { name: z.union([z.string(), z.object({ column: z.string() })]) }, []],
  ['takes', { more: z.string() }, ['takes › more is new, and required']],
  ['takes', { note: z.string() }, ['takes › note is now required']],
  ['takes', { kind: z.enum(['a']) }, ['takes › kind has lost "b"']],
  ['takes', { size: z.int().default(4) }, ['takes › size has lost default 8']],
  ['takes', { name: z.int() }, ['takes › name has lost string']],
  ['gives', { more: z.string(), note: z.string(), kind: z.enum(['a', 'b', 'c']) }, []],
  ['gives', { name: z.string().optional() }, ['gives › name may now be missing']],
  ['gives', { name: z.string().nullable() }, ['gives › name can now be null']],
  ['gives', { name: z.array(z.string()) }, ['gives › name can now be a list or a map']],
])('a change of what an operation %s breaks only what a caller would notice (%#)', (side, changes, breaks) => {
  const shape = (fields: object) => ({
    [side]: shapeOf(z.object({ ...FIELDS, ...fields }), side === 'takes' ? 'input' : 'output'),
  });
  expect(breaksOf(shape({}), shape(changes))).toEqual(breaks);
});

test('a first body may have no required field', () => {
  expect(breaksOf({ gives: {} }, { gives: {}, 'takes body': { 'a?': 'string', b: 'string' } })).toEqual([
    'takes body › b is new, and required',
  ]);
});
