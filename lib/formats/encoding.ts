// Bytes to text, whichever program saved them. Lines end in \n and byte-order marks are gone.
import { isUtf8 } from 'node:buffer';
import iconv from 'iconv-lite';

export const WESTERN = 'windows-1252';

const MARKS: [hex: string, encoding: string][] = [
  ['efbbbf', 'utf-8'],
  ['fffe0000', 'utf-32le'],
  ['0000feff', 'utf-32be'],
  ['fffe', 'utf-16le'],
  ['feff', 'utf-16be'],
];

/** The encoding that a file's first bytes give away: by a byte-order mark, or by UTF-16's zero bytes. */
export function markedEncoding(head: Buffer): string | undefined {
  const start = head.toString('hex', 0, 4);
  const marked = MARKS.find(([hex]) => start.startsWith(hex))?.[1];
  if (marked) return marked;
  if (/^(?:(?!00)..00){2}$/.test(start)) return 'utf-16le';
  if (/^(?:00(?!00)..){2}$/.test(start)) return 'utf-16be';
  return undefined;
}

/** How many of the bytes are left once a last UTF-8 character, which may be cut short, is set aside. */
export function wholeCharacters(bytes: Buffer): number {
  for (let at = bytes.length - 1; at >= Math.max(0, bytes.length - 4); at--) {
    const byte = bytes.readUInt8(at);
    if (byte < 0x80) break;
    if (byte >= 0xc0) return at;
  }
  return bytes.length;
}

/** Python's csv module on Windows doubles the \r of a line's end. */
export function unixLines(text: string): string {
  return text.replace(/\r\r?\n|\r/g, '\n');
}

/** For a small file, or the start of one. What is not Unicode is taken for Windows-1252. */
export function decodeText(bytes: Buffer): string {
  const encoding = markedEncoding(bytes) ?? (isUtf8(bytes.subarray(0, wholeCharacters(bytes))) ? 'utf-8' : WESTERN);
  return unixLines(iconv.decode(bytes, encoding));
}
