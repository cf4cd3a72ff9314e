// JSON that never retypes a value: 9007199254740993 and 1.0 are written back exactly as they were read.
import { LosslessNumber, parse } from 'lossless-json';
import { z } from 'zod';

/** A number that JavaScript would print differently is held as a LosslessNumber. */
export type Json = string | number | LosslessNumber | boolean | null | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

/** For values that came out of `parseJson`, which are Json by construction. */
export const jsonSchema = z.custom<Json>((value) => value !== undefined);

// Matches every number that might not survive a double, and some harmless text too.
const DOUBTFUL_NUMBER = /(?:^|[:[,])\s*(?:-0|-?\d+[.eE]|-?\d{16})/;

function readNumber(literal: string): number | LosslessNumber {
  const value = Number(literal);
  return String(value) === literal ? value : new LosslessNumber(literal);
}

/** Throws a SyntaxError on malformed text. Of duplicate keys the last counts, as in JSON.parse. */
export function parseJson(text: string): Json {
  if (!DOUBTFUL_NUMBER.test(text)) return JSON.parse(text) as Json;
  return parse(text, null, { parseNumber: readNumber, onDuplicateKey: ({ newValue }) => newValue }) as Json;
}

const MAX_NESTING = 500;

export function nestsWithin(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null || isExactNumber(value)) return true;
  return levels > 0 && Object.values(value).every((item) => nestsWithin(item, levels - 1));
}

/** For what a caller sends. JSON.parse takes any depth, but writing the value again would overflow the stack. */
export function parseSentJson(text: string): unknown {
  const value: unknown = JSON.parse(text);
  if (nestsWithin(value, MAX_NESTING)) return value;
  throw new SyntaxError(`It nests more than ${MAX_NESTING} levels deep.`);
}

function tried<Value>(read: (text: string) => Value, text: string): Value | undefined {
  try {
    const value = read(text);
    return text.length <= 2 * MAX_NESTING || nestsWithin(value, MAX_NESTING) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Undefined for text that is not JSON, or that nests too deeply to be written again. */
export function tryJson(text: string): unknown {
  return tried<unknown>(JSON.parse, text);
}

/** As `tryJson`, with numbers kept as they were written. */
export function tryExactJson(text: string): Json | undefined {
  return tried(parseJson, text);
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !isExactNumber(value);
}

export function isExactNumber(value: unknown): value is LosslessNumber {
  return value instanceof LosslessNumber;
}

function write(value: unknown, sortKeys: boolean): string | undefined {
  if (typeof value !== 'object' || value === null || value instanceof Date) return JSON.stringify(value);
  if (isExactNumber(value)) return value.value;
  if (Array.isArray(value)) return `[${value.map((item) => write(item, sortKeys) ?? 'null').join(',')}]`;
  const entries = Object.entries(value);
  if (sortKeys) entries.sort(([a], [b]) => (a < b ? -1 : 1));
  const members = entries.flatMap(([key, item]) => {
    const text = write(item, sortKeys);
    return text === undefined ? [] : [`${JSON.stringify(key)}:${text}`];
  });
  return `{${members.join(',')}}`;
}

/** Whether JSON.stringify, which is several times faster, writes the same. */
function isPlain(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return true;
  if (Array.isArray(value)) return value.every(isPlain);
  return !isExactNumber(value) && !('toJSON' in value) && Object.values(value).every(isPlain);
}

export function stringifyJson(value: unknown): string {
  return (isPlain(value) ? JSON.stringify(value) : write(value, false)) ?? 'null';
}

/** With sorted keys, so that equal values hash alike. */
export function canonicalJson(value: unknown): string {
  return write(value, true) ?? 'null';
}

/** A value as a person would read it: a string bare, null as nothing, anything else as JSON. */
export function jsonText(value: Json): string {
  if (value === null) return '';
  return typeof value === 'string' ? value : stringifyJson(value);
}
