// What of a release's surface a later one has broken. Additions break nothing, unless a caller would have to know of them.
import { BAR, type Shape } from './shapes';

type Side = 'names' | 'input' | 'output';

interface Field {
  optional: boolean;
  shape: Shape;
}

const TYPES = ['string', 'number', 'integer', 'boolean', 'null', 'any'];

function partsOf(shape: Shape): { words: string[]; fields: Map<string, Field> } {
  const { or = '', ...map } = typeof shape === 'string' ? { or: shape } : shape;
  const fields = Object.entries(map).map(([key, value]): [string, Field] => [
    key.replace(/\?$/, ''),
    { optional: key.endsWith('?'), shape: value },
  ]);
  return { words: String(or).split(BAR).filter(Boolean), fields: new Map(fields) };
}

function covers(words: string[], word: string): boolean {
  if (words.includes(word) || (words.includes('any') && !word.startsWith('default '))) return true;
  return (word === 'integer' && words.includes('number')) || (word.startsWith('"') && words.includes('string'));
}

function wordBreaks(before: string[], now: string[], side: Side): string[] {
  // A reply may stop having a type, but may not start to.
  const kept = side === 'output' ? before.filter((word) => !TYPES.includes(word)) : before;
  const strange = side === 'output' ? now.filter((word) => TYPES.includes(word) && !covers(before, word)) : [];
  return [
    ...kept.filter((word) => !covers(now, word)).map((word) => `has lost ${word}`),
    ...strange.map((word) => `can now be ${word}`),
  ];
}

const sideUnder = (key: string, side: Side): Side =>
  side !== 'names' ? side : key.startsWith('takes') ? 'input' : key === 'gives' ? 'output' : side;

/** One sentence for each break, which names its place. */
export function breaksOf(recorded: Shape, today: Shape, side: Side = 'names', path: string[] = []): string[] {
  const [before, now] = [partsOf(recorded), partsOf(today)];
  const say = (fault: string, ...more: string[]): string => `${[...path, ...more].join(' › ')} ${fault}`;
  const breaks = wordBreaks(before.words, now.words, side).map((fault) => say(fault));
  if (side === 'output' && before.fields.size === 0 && now.fields.size > 0 && before.words.length > 0) {
    if (!before.words.includes('any')) breaks.push(say('can now be a list or a map'));
  }
  for (const [key, old] of before.fields) {
    const field = now.fields.get(key);
    if (!field) breaks.push(say('is gone', key));
    else if (side === 'input' && old.optional && !field.optional) breaks.push(say('is now required', key));
    else if (side === 'output' && !old.optional && field.optional) breaks.push(say('may now be missing', key));
    else breaks.push(...breaksOf(old.shape, field.shape, sideUnder(key, side), [...path, key]));
  }
  // A map that may now stand where only a leaf could is a new way to write it, and binds nobody.
  if (before.fields.size === 0 && before.words.length > 0) return breaks;
  for (const [key, { optional, shape }] of now.fields) {
    if (before.fields.has(key)) continue;
    if (side === 'names' && sideUnder(key, side) === 'input')
      breaks.push(...breaksOf({}, shape, 'input', [...path, key]));
    else if (side === 'input' && !optional && !/^[[{(]/.test(key)) breaks.push(say('is new, and required', key));
  }
  return breaks;
}
