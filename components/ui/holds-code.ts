const LIST_ITEM = /^ {0,3}(?:[-*]|\d+\.) /;

/** A fence or an indented line: text whose columns matter, and so is set in a monospaced font. A list is prose. */
export function holdsCode(text: string): boolean {
  let inList = false;
  return text.split('\n').some((line) => {
    inList = LIST_ITEM.test(line) || (inList && /^ {2,3}(?!```)\S/.test(line));
    return !inList && /^(?:```| {2}|\t)/.test(line);
  });
}
