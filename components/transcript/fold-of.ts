const HEAD = { characters: 1200, lines: 14 };
const TAIL = { characters: 400, lines: 4 };
/** Hiding less than this would save no room. */
const WORTH_FOLDING = { characters: 500, lines: 6 };

/** The end is kept in view as well as the start, since that is where an answer or an error is. */
export function foldOf(text: string): { head: string; hidden: string; tail: string } | null {
  // A cut falls between words where it can, and never between the two halves of a character such as an emoji.
  const start = text.slice(0, HEAD.characters).replace(/\s\S{1,40}$|\p{Surrogate}$/u, '');
  const end = text.slice(-TAIL.characters).replace(/^\S{1,40}\s|^\p{Surrogate}/u, '');
  const head = start.split('\n').slice(0, HEAD.lines).join('\n');
  const tail = end.split('\n').slice(-TAIL.lines).join('\n');
  const hidden = text.slice(head.length, text.length - tail.length);
  const long = hidden.length > WORTH_FOLDING.characters || hidden.split('\n').length > WORTH_FOLDING.lines;
  return long ? { head, hidden, tail } : null;
}
