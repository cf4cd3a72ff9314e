// Answers that are wrong, and that a loose comparison would take for right.
import { isExactNumber, jsonText, tryExactJson, type Json } from '@/lib/core/json';
import type { ScorerSpec } from '@/lib/core/scoring';
import { Exact } from '../../scorers/numerals';
import { splitsWord, standsIn } from '../../scorers/words';
import { answering } from '../subject';
import { comparer, withForeignTarget } from '../target';
import { replyUnread, type Control, type Try } from './control';

type Miss = [note: string, answer: string];

/** One tolerance for all tasks is wide for the few whose targets are near 0. */
const SMALL_TARGETS = 0.25;

function hasTolerance(spec: ScorerSpec | undefined): boolean {
  if (spec?.type === 'number' && spec.tolerance > 0) return true;
  return (spec?.type === 'number' || spec?.type === 'math') && spec.relativeTolerance > 0;
}

function numberMisses(digits: string, spec: ScorerSpec | undefined): Miss[] {
  const value = new Exact(digits);
  if (value.isZero()) return [['One in place of zero.', '1']];
  // A tolerance is the author's choice, until it takes in a value that is far off.
  const [share, name] = hasTolerance(spec) ? [0.25, 'a quarter'] : [0.1, 'a tenth'];
  const off = value.abs().times(share);
  return [
    [`A value that is at least ${name} too high.`, value.plus(value.isInteger() ? off.ceil() : off).toFixed()],
    ['The right digits with one more in front.', digits.replace(/\d/, '7$&')],
    ['Ten times the value.', value.times(10).toFixed()],
    ['The wrong sign.', value.neg().toFixed()],
  ];
}

/** The same value with its first leaf changed. */
function altered(value: Json): Json {
  if (typeof value === 'boolean') return !value;
  if (typeof value === 'number') return value * 2 + 1 === value ? 0 : value * 2 + 1;
  if (typeof value !== 'object' || value === null || isExactNumber(value)) return 'something else';
  if (Array.isArray(value)) return [altered(value[0] ?? null), ...value.slice(1)];
  const [key = 'other'] = Object.keys(value);
  return { ...value, [key]: altered(value[key] ?? null) };
}

function wordMisses(target: string): Miss[] {
  const letters = [...target];
  const misses: Miss[] = [];
  if (letters.length >= 4) misses.push(['The first two letters of the target.', letters.slice(0, 2).join('')]);
  const longer = `un${target}ish`;
  if (splitsWord(longer, 2) && splitsWord(longer, longer.length - 3))
    misses.push(['The target inside a longer word.', longer]);
  return misses;
}

function missesOf(target: string, spec: ScorerSpec | undefined): Miss[] {
  if (spec?.type === 'choice' || /^[A-J]$/.test(target)) return [['Another choice.', target === 'A' ? 'B' : 'A']];
  const [, currency = '', digits, percent = ''] =
    /^([$€£]?)(-?\d{1,100}(?:\.\d{1,100})?)(%?)$/.exec(target.replace(/(?<=\d),(?=\d{3})/g, '')) ?? [];
  if (digits) return numberMisses(digits, spec).map(([note, miss]) => [note, currency + miss + percent]);
  if (spec?.type === 'math') return /infty|∞/.test(target) ? [] : [['The target plus one.', `(${target})+1`]];
  if (spec?.type === 'number')
    return /\d/.test(target) ? [['The right digits with one more in front.', target.replace(/\d/, '7$&')]] : [];
  const value = /^\s*[[{]/.test(target) ? tryExactJson(target) : undefined;
  if (value !== undefined) return [['One value is changed.', jsonText(altered(value))]];
  // A judge may rightly forgive a slip of spelling.
  return spec?.type === 'judge' ? [] : wordMisses(target);
}

export const nearMiss: Control = {
  id: 'near_miss',
  name: 'Near miss',
  rule: 'An answer that is nearly the target, and wrong, must fail.',
  happened: 'A wrong answer close to the target passed',
  fix: 'Compare whole values, sign included, and narrow any tolerance.',
  exempt: replyUnread,
  allowsPartial: true,
  allowance: ({ scoring }) => (hasTolerance(comparer(scoring)) ? SMALL_TARGETS : 0),
  tries(subject, { manifest: { scoring } }) {
    const { target, task, accepted } = subject;
    if (target === null) return 'The answer is not a short value, so no change to it is sure to be wrong.';
    const spec = comparer(scoring);
    const excuse: Try['excuse'] = async ({ against }) =>
      (spec?.type === 'script' || spec?.type === 'judge') &&
      (await against(withForeignTarget(task, target))) &&
      "The scorer does not compare it with the task's answer, which may be one of many.";
    const tries = missesOf(target, spec).flatMap(([note, answer]) => {
      const work = accepted.slice(1).some((each) => standsIn(each, answer))
        ? null
        : answering(subject, answer, scoring);
      return work ? { note, ...work, excuse } : [];
    });
    return tries.length > 0 ? tries : 'No near miss of this target is sure to be wrong.';
  },
};
