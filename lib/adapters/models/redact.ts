const MARK = '[key]';
/** A run of this many characters of a key is taken to be the key. */
const TELLING_LENGTH = 12;

function withoutPieces(text: string, secret: string): string {
  let kept = '';
  let from = 0;
  for (let at = 0; at + TELLING_LENGTH <= text.length; at++) {
    let end = at + TELLING_LENGTH;
    if (!secret.includes(text.slice(at, end))) continue;
    while (end < text.length && secret.includes(text.slice(end + 1 - TELLING_LENGTH, end + 1))) end++;
    kept += text.slice(from, at) + MARK;
    from = end;
    at = end - 1;
  }
  return kept + text.slice(from);
}

/** The start of a server's words without the key, which servers echo whole, cut short or escaped. */
export function withoutKey(text: string, key: string | null): string {
  if (!key) return text;
  const start = text.slice(0, key.length + 2000);
  if (key.length < TELLING_LENGTH) {
    // Placeholder keys such as "x" also occur inside ordinary words.
    const literal = key.replace(/[^\w]/g, '\\$&');
    return start.replace(new RegExp(`(?<![A-Za-z0-9])${literal}(?![A-Za-z0-9])`, 'g'), MARK);
  }
  const forms = [key, encodeURIComponent(key), Buffer.from(key).toString('base64')];
  return withoutPieces(start, forms.join('\0'));
}
