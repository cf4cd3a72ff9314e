import type { SpecOf } from '@/lib/core/scoring';
import { builtIn, type BuiltIn } from './built-in';
import { quoted, targetTexts } from './targets';
import { canonical, foldCase, splitsWord, standsInList } from './words';

/** A reply that lists the target this often is not read further. */
const MAX_LISTINGS = 100;

type Presence = 'stated' | 'listed' | 'absent';

function comparable(text: string, { ignoreCase }: SpecOf<'contains'>): string {
  return (ignoreCase ? foldCase(canonical(text)) : canonical(text)).replace(/\s+/g, (gap) =>
    gap.includes('\n') ? '\n' : ' ',
  );
}

function presence(text: string, target: string, spec: SpecOf<'contains'>): Presence {
  // A phrase may wrap over lines, but the lines still tell a list from prose.
  const flat = text.replaceAll('\n', ' ');
  const phrase = target.replaceAll('\n', ' ');
  const listsCount = spec.allowLists || spec.require === 'all';
  let listings = 0;
  for (let at = flat.indexOf(phrase); at >= 0 && listings < MAX_LISTINGS; at = flat.indexOf(phrase, at + 1)) {
    const end = at + phrase.length;
    if (spec.wholeWords && (splitsWord(flat, at) || splitsWord(flat, end))) continue;
    if (listsCount || !standsInList(text, at, end)) return 'stated';
    listings++;
  }
  return listings > 0 ? 'listed' : 'absent';
}

export const containsScorer: BuiltIn<'contains'> = builtIn((spec, task) => {
  const targets = targetTexts(spec.target, task);
  return {
    target: targets.join(spec.require === 'all' ? ' & ' : ' | '),
    skipsEcho: true,
    compare(text) {
      const reply = comparable(text, spec);
      const found = targets.map((target) => presence(reply, comparable(target, spec), spec));
      const having = (wanted: Presence): string[] => targets.filter((_, index) => found[index] === wanted);
      const stated = having('stated');
      if (stated.length >= (spec.require === 'all' ? targets.length : 1)) {
        const explanation = `The reply contains ${stated.map(quoted).join(' and ')}.`;
        return { value: 1, extracted: stated.join(', '), explanation };
      }
      const explanation = found.includes('listed')
        ? 'The target is only one item in a list of answers.'
        : `The reply does not contain ${having('absent').map(quoted).join(' or ')}.`;
      return { value: 0, extracted: text, explanation };
    },
  };
});
