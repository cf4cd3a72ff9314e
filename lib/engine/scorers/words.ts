// Comparing and finding words in a reply, in time proportional to its length.

/** Evens out what a reader cannot see: line ends and the ways to encode an accent. */
export function canonical(text: string): string {
  // Normalising sorts each run of combining marks in quadratic time, so long runs are broken up (Unicode annex 15).
  return text
    .replace(/\r\n?/g, '\n')
    .replace(/\p{M}{30}/gu, '$&\u034f')
    .normalize('NFC');
}

/** By way of upper case, so that "Straße" equals "STRASSE". */
export function foldCase(text: string): string {
  return text.toUpperCase().toLowerCase().replaceAll('ς', 'σ');
}

export function singleSpaced(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

// Scripts that are written without spaces have no word edges to check.
const UNSPACED = String.raw`[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\p{scx=Thai}\p{scx=Lao}\p{scx=Khmer}]`;
const WORD = String.raw`(?:(?!${UNSPACED})[\p{L}\p{N}\p{M}])`;
const INSIDE_WORD = new RegExp(String.raw`(?<=${WORD})${WORD}|(?<=\d)[.,]\d|(?<=\d[.,]|(?<!${WORD})[-−.])\d`, 'uy');

/** Whether a cut at `index` would split a word, or a number from its sign, point or separator. */
export function splitsWord(text: string, index: number): boolean {
  INSIDE_WORD.lastIndex = index;
  return INSIDE_WORD.test(text);
}

export function folded(text: string): string {
  return foldCase(canonical(text));
}

/** Where it stands as a whole word or number. */
export function placesOf(word: string, text: string): number[] {
  const places = [];
  for (let at = text.indexOf(word); at >= 0 && word; at = text.indexOf(word, at + word.length)) {
    if (!splitsWord(text, at) && !splitsWord(text, at + word.length)) places.push(at);
  }
  return places;
}

export function standsIn(word: string, text: string): boolean {
  return placesOf(folded(word), folded(text)).length > 0;
}

const LIST_ITEMS = 4;
const ITEM_WORDS = 4;
const LIST_WINDOW = 200;
const SEPARATOR = /[,;|\n]|\b(?:or|and)\b/;

function wordCount(text: string): number {
  return text.match(/[\p{L}\p{N}]+/gu)?.length ?? 0;
}

/** Of the pieces that lead away from a match, how many in a row are short enough to be items. */
function itemsBeside(pieces: string[]): number {
  const counts = pieces.map(wordCount).filter((count) => count > 0);
  const prose = counts.findIndex((count) => count > ITEM_WORDS);
  return prose < 0 ? counts.length : prose;
}

/** Whether the text from `start` to `end` is one item in a list of guesses. */
export function standsInList(text: string, start: number, end: number): boolean {
  const [lead = '', ...before] = text
    .slice(Math.max(0, start - LIST_WINDOW), start)
    .split(SEPARATOR)
    .reverse();
  const [tail = '', ...after] = text.slice(end, end + LIST_WINDOW).split(SEPARATOR);
  const label = /^\s*(?:\d+|[a-z])[.)]\s|^[^:]*:/i;
  const alone = wordCount(lead.replace(label, '')) + wordCount(tail) === 0;
  return alone && 1 + itemsBeside(before) + itemsBeside(after) >= LIST_ITEMS;
}
