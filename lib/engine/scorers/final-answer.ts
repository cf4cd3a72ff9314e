// Where a reply says that its answer stands: \boxed{…}, <answer>…</answer>, "Final answer: …", "#### …", "A: …".

const MARKER = new RegExp(
  [
    /(?<box>\\(?:boxed|fbox) ?\{)/,
    /(?<tag><answer>)/,
    /(?<final>\bfinal answer\b[*_ ]{0,4}(?:is\b)?)/,
    /\banswer[*_ ]{0,4}(?:[:=]|(?:is|would be|should be|must be)\b)/,
    /"(?:final_?)?answer" ?:/,
    // A heading over more than a bare value may only begin the working.
    /^[#*_ ]{0,8}answer[*_ ]{0,4}$(?=\s{1,8}\S{1,30} {0,4}$)/,
    /(?<!#)####(?! {0,4}\d{1,3}[.):] {1,4}\S|#)/,
    /^(?<short>A:)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gim',
);

// Both bound the work on a reply that is nothing but markers.
const MARKERS_READ = 20;
const STATEMENT_LENGTH = 2500;

export interface Statement {
  kind: 'box' | 'tag' | 'final' | 'phrase' | 'short';
  /** The inside of the box or tag, or else the rest of the line (the next line, if that is empty). */
  text: string;
}

function insideBraces(text: string): string | null {
  let depth = 1;
  for (const brace of text.matchAll(/\\.|[{}]/g)) {
    if (brace[0] === '{') depth++;
    if (brace[0] === '}' && --depth === 0) return text.slice(0, brace.index);
  }
  return null;
}

function statementAt(reply: string, marker: RegExpExecArray): Statement[] {
  const start = marker.index + marker[0].length;
  const rest = reply.slice(start, start + STATEMENT_LENGTH);
  const { box, tag, final, short } = marker.groups ?? {};
  if (box) {
    const text = insideBraces(rest);
    return text === null ? [] : [{ kind: 'box', text: text.trim() }];
  }
  if (tag) return [{ kind: 'tag', text: (rest.split(/<\/answer>/i, 1)[0] ?? '').trim() }];
  // A numbered list under the heading "Answer:" is the working.
  if (/^[ :*_]*\r?\n\s*1[.)] +\S/.test(rest)) return [];
  const [line = ''] = rest.replace(/^(?:[\s:*_]|\\\[|\$\$)+/, '').split('\n', 1);
  return [{ kind: final ? 'final' : short ? 'short' : 'phrase', text: line.trim() }];
}

/** The statements of an answer, last first. */
export function statedAnswers(reply: string): Statement[] {
  const markers: RegExpExecArray[] = [];
  for (const marker of reply.matchAll(MARKER)) {
    if (markers.unshift(marker) > MARKERS_READ) markers.pop();
  }
  return markers.flatMap((marker) => statementAt(reply, marker));
}
