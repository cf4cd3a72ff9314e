// Python writes NaN and Infinity, which JSON lacks.

// The closing quote is optional, or text that is cut short would be searched again from each of its escaped quotes.
const STRING_OR_WORD = /"[^"\\]*(?:\\.[^"\\]*)*"?|(NaN|-?Infinity)/g;

export function mayHoldNonFinite(json: string): boolean {
  return /NaN|Infinity/.test(json);
}

/** Replaces those words where they stand outside strings. */
export function replaceNonFinite(json: string, replace: (word: string) => string): string {
  return json.replace(STRING_OR_WORD, (string, word?: string) => (word === undefined ? string : replace(word)));
}
