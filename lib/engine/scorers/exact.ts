import type { SpecOf } from '@/lib/core/scoring';
import { builtIn, type BuiltIn } from './built-in';
import { quoted, targetTexts, unreadableTarget } from './targets';
import { canonical, foldCase, singleSpaced } from './words';

/** Leaves the marks that change a number: -6, 1.5, 1/2, 3:30. */
const PUNCTUATION = /(?![-.]\d|(?<=\d)[/:]\d)\p{P}/gu;

function comparable(text: string, spec: SpecOf<'exact'>): string {
  let result = canonical(text);
  if (spec.ignoreCase) result = foldCase(result);
  if (spec.ignorePunctuation) result = result.replace(PUNCTUATION, '');
  return spec.ignoreSpacing ? singleSpaced(result) : result.trim();
}

export const exactScorer: BuiltIn<'exact'> = builtIn((spec, task) => {
  const targets = targetTexts(spec.target, task);
  const wanted = targets.map((target) => {
    const text = comparable(target, spec);
    if (!text) throw unreadableTarget(`The target ${quoted(target)} is only punctuation. Turn ignorePunctuation off.`);
    return text;
  });
  return {
    target: targets.join(' | '),
    compare(text) {
      const equal = wanted.includes(comparable(text, spec));
      const explanation = `${quoted(text)} ${equal ? 'equals' : 'differs from'} the target.`;
      return { value: Number(equal), extracted: text, explanation };
    },
  };
});
