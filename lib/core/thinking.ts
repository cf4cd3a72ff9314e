// What a model only considered is not its answer, so no scorer sees it.

const TAG = /<(\/?)(?:think|thinking|seed:think)>|\[(\/?)THINK\]|◁(\/?)think▷/gi;

/**
 * A reply without its thinking. An unclosed block runs to the end, as when the reply was cut off. A closing tag alone
 * ends a block that began with the reply, as when the chat template wrote the opening tag.
 */
export function withoutThinking(text: string): string {
  let kept: string[] = [];
  let from = 0;
  let thinking = false;
  for (const tag of text.matchAll(TAG)) {
    const closes = Boolean(tag[1] ?? tag[2] ?? tag[3]);
    if (!thinking && closes) kept = [];
    if (!thinking && !closes) kept.push(text.slice(from, tag.index));
    thinking = !closes;
    from = tag.index + tag[0].length;
  }
  if (from === 0) return text;
  if (!thinking) kept.push(text.slice(from));
  // The line break keeps "1<think></think>2" from reading as 12.
  return kept
    .filter((part) => part.trim())
    .map(withoutLeadingBlankLines)
    .join('\n');
}

/** The first line keeps its indentation, which matters when the reply is code. */
function withoutLeadingBlankLines(text: string): string {
  return text.slice(text.lastIndexOf('\n', text.search(/\S/)) + 1);
}
