/** A fence or an indented line: text whose columns matter, and so is set in a monospaced font. */
export function holdsCode(text: string): boolean {
  return /^(?:```| {2}|\t)/m.test(text);
}
