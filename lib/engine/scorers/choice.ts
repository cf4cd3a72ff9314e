// A reply picks one choice or none. Naming several, as a repeated prompt or a list of guesses does, picks none.
import { builtIn, noAnswer, type BuiltIn } from './built-in';
import { choicesOf, LETTERS, targetLetters } from './choices';
import { statedAnswers } from './final-answer';
import { canonical, foldCase, singleSpaced, splitsWord } from './words';

const MARKUP = /\\(?:text|textbf|mathrm|mathbf)\b|\\[()[\]]|[*_`${}]/g;
const LETTER = /(?<![\p{L}\p{N}'’°-]|\p{L}\.)[A-Z](?![\p{L}\p{N}'’+#]|[-.]\p{L})|(?<=(?<!\p{L})\()[a-z](?=\))/gu;
/** "A dog" and "I think" are words, but "A because" and "option A fits" name a choice. */
const WORD =
  /(?<!(?:[Oo]ption|[Cc]hoice|\bis|\bor|\band|,) )A (?!(?:is|or|and|because|since|as|but|seems)\b)[a-z\d]|I (?!(?:is|or|and|because|since)\b)[a-z]/y;
const REJECTED = /(?<=(?:\bnot|n't)(?: be)?(?: option| choice)? \(?).|.\)? is (?:not|wrong|incorrect)\b/iy;
const LEAD_IN = /^(?:[\s:(["']|option|choice|letter|clearly|therefore|probably|either)*$/i;
const JOINT =
  /^[ ).\]]{0,3}(?:[,;/&|]|[^.\n]{0,40}\b(?:or|and\/or)|,? ?and)?(?: maybe| perhaps| possibly| option)?[ ([]{0,3}$/i;
const PICKS = /\b(?:(?:correct|best|right) (?:option|choice)(?: is\b|:)|I (?:would )?(?:choose|pick|select)\b)/gi;

interface Mention {
  letter: string;
  index: number;
}

interface Menu {
  letters: string;
  /** As `comparable` gives them. */
  texts: string[];
}

function comparable(text: string): string {
  return singleSpaced(foldCase(canonical(text.replace(MARKUP, '')))).replace(/\.$/, '');
}

function matchesAt(pattern: RegExp, text: string, index: number): boolean {
  pattern.lastIndex = index;
  return pattern.test(text);
}

function mentions(text: string, { letters }: Menu): Mention[] {
  return Array.from(text.matchAll(LETTER), (match) => ({ letter: match[0].toUpperCase(), index: match.index }))
    .filter(({ letter }) => letters.includes(letter))
    .filter(({ index }) => !matchesAt(WORD, text, index) && !matchesAt(REJECTED, text, index));
}

function distinct(found: Mention[]): string[] {
  return [...new Set(found.map(({ letter }) => letter))];
}

/** The text is just a letter, or just a choice's own words. */
function alone(text: string, menu: Menu): string[] {
  const plain = comparable(text);
  const letter = /^[([]?([a-z])[)\]]?$/.exec(plain)?.[1]?.toUpperCase();
  if (letter && menu.letters.includes(letter)) return [letter];
  return menu.texts.flatMap((choice, index) => (choice && choice === plain ? LETTERS.charAt(index) : []));
}

/** The letter that opens a statement, with any that are joined to it: "B or C". */
function opening(text: string, menu: Menu): string[] {
  const whole = alone(text, menu);
  if (whole.length > 0) return whole;
  const found = mentions(text, menu);
  const [first] = found;
  if (!first || first.index > 40 || !LEAD_IN.test(text.slice(0, first.index))) return [];
  const end = found.findIndex(({ index }, at) => {
    const next = found[at + 1];
    if (!next) return true;
    const opensSentence = /^\. [A-Z] [a-z]/.test(text.slice(next.index - 2, next.index + 3));
    return opensSentence || !JOINT.test(text.slice(index + 1, next.index));
  });
  return distinct(found.slice(0, end + 1));
}

/** The choices whose words stand in the text, but for those that are part of a longer one which does. */
function spelledOut(text: string, menu: Menu): string[] {
  const plain = comparable(text);
  const present = menu.texts.filter((choice) => {
    for (let at = choice ? plain.indexOf(choice) : -1; at >= 0; at = plain.indexOf(choice, at + 1)) {
      const negated = /(?:\bnot|n't) $/.test(plain.slice(Math.max(0, at - 5), at));
      if (!negated && !splitsWord(plain, at) && !splitsWord(plain, at + choice.length)) return true;
    }
    return false;
  });
  return present
    .filter((choice) => !present.some((other) => other !== choice && other.includes(choice)))
    .map((choice) => LETTERS.charAt(menu.texts.indexOf(choice)));
}

/** The capitals in a choice's own words, as in "Vitamin A" or "A and B", name no other choice. */
function withChoicesAsWords(reply: string, texts: string[]): string {
  return texts
    .filter((text) => text.includes(' ') && text.search(LETTER) >= 0)
    .sort((a, b) => b.length - a.length)
    .reduce((text, choice) => text.replaceAll(choice, () => choice.toLowerCase()), reply);
}

function picked(reply: string, menu: Menu): string[] {
  for (const { kind, text } of statedAnswers(reply.replace(PICKS, 'answer:'))) {
    // Here "A:" labels a choice.
    if (kind === 'short') continue;
    const plain = text.replace(MARKUP, '');
    const letters = opening(plain, menu);
    if (letters.length > 0) return letters;
    const spelled = mentions(plain, menu).length === 0 ? spelledOut(plain, menu) : [];
    if (spelled.length > 0) return spelled;
  }
  const text = reply.replace(MARKUP, '');
  const whole = alone(text, menu);
  if (whole.length > 0) return whole;

  // A letter that heads the first or the last line is the answer, unless other letters head lines too.
  const lines = text.split('\n').flatMap((line) => line.trim() || []);
  const headed = lines.filter((line) => /^(?:[-•] )?\(?[A-Z](?:[).:](?: |$)|$)/.test(line));
  const [line] = headed;
  if (line && headed.length === 1 && (line === lines[0] || line === lines.at(-1))) {
    const labels = line.match(/(?<!\S)\(?[A-Z][).:](?= |$)/g) ?? [];
    const letters = labels.length > 1 ? [] : opening(line, menu);
    if (letters.length > 0) return letters;
  }
  const named = distinct(mentions(text, menu));
  return named.length > 0 ? named : spelledOut(text, menu);
}

export const choiceScorer: BuiltIn<'choice'> = builtIn((spec, task) => {
  const choices = choicesOf(spec, task);
  const targets = targetLetters(spec, task, choices);
  const menu = {
    letters: LETTERS.slice(0, choices.texts.length || undefined),
    texts: choices.texts.map(comparable),
  };
  const shown = (letter: string): string => {
    const text = choices.texts[LETTERS.indexOf(letter)];
    return text ? `${letter} (${text})` : letter;
  };
  return {
    target: targets.join(' | '),
    skipsEcho: true,
    compare(text) {
      const reply = withChoicesAsWords(text, choices.texts);
      const [letter, ...others] = picked(spec.extract ? `Answer: ${reply}` : reply, menu);
      if (!letter) return noAnswer('The reply names no choice.');
      if (others.length > 0) return noAnswer(`The reply names ${[letter, ...others].join(', ')} and picks none.`);
      const right = targets.includes(letter);
      const ending = right ? 'which is right' : `not ${targets.map(shown).join(' or ')}`;
      return { value: Number(right), extracted: letter, explanation: `The reply picks ${shown(letter)}, ${ending}.` };
    },
  };
});
