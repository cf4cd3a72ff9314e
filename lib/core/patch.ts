// Reads a unified diff for display and for counting. It never throws: what it cannot read, it passes over.
import type { ChangeStatus } from './left';

export interface PatchLine {
  kind: 'hunk' | 'same' | 'added' | 'removed' | 'note';
  text: string;
  before?: number;
  after?: number;
}

export interface FilePatch {
  path: string;
  status: ChangeStatus;
  binary: boolean;
  /** The new mode, where it changed or is not a plain file's. */
  mode: string | null;
  added: number;
  removed: number;
  lines: PatchLine[];
}

export function isPatch(text: string): boolean {
  return /^\s*(diff --git |--- |Index: )/.test(text);
}

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', t: '\t', n: '\n', v: '\v', f: '\f', r: '\r' };

/** Git quotes an unusual name as C does, byte by byte. */
function nameIn(text: string): string {
  const name = text.startsWith('"')
    ? text.slice(1, text.lastIndexOf('"')).replace(/(?:\\[0-7]{3})+|\\(.)/g, (whole, letter?: string) => {
        if (letter) return ESCAPES[letter] ?? letter;
        const bytes = whole.split('\\').slice(1);
        return new TextDecoder().decode(Uint8Array.from(bytes, (octal) => parseInt(octal, 8)));
      })
    : (text.split('\t')[0] ?? '');
  return name.replace(/^[ab]\//, '');
}

function* linesOf(text: string): Generator<string> {
  for (let start = 0; start < text.length;) {
    const found = text.indexOf('\n', start);
    const end = found < 0 ? text.length : found;
    yield text.slice(start, end);
    start = end + 1;
  }
}

function readHeader(file: FilePatch, line: string): void {
  const mode = /^new (?:file )?mode (\d+)/.exec(line)?.[1];
  if (mode && line !== 'new file mode 100644') file.mode = mode;
  if (line.startsWith('new file mode') || line.startsWith('--- /dev/null')) file.status = 'added';
  else if (line.startsWith('deleted file mode') || line.startsWith('+++ /dev/null')) file.status = 'removed';
  else if (line.startsWith('--- ') || line.startsWith('+++ ')) file.path = nameIn(line.slice(4));
  else if (line.startsWith('rename to ')) file.path = nameIn(line.slice(10));
  else if (line === 'GIT binary patch' || line.startsWith('Binary files ')) file.binary = true;
}

/** Every line is counted, and the first `limits.perFile` of each file are kept, up to `limits.total`. */
export function readPatch(text: string, limits: { perFile: number; total: number }): FilePatch[] {
  const files: FilePatch[] = [];
  const at = { before: 0, after: 0, oldLeft: 0, newLeft: 0, kept: 0, inHeader: false };
  const start = (path: string): void => {
    files.push({ path, status: 'changed', binary: false, mode: null, added: 0, removed: 0, lines: [] });
    at.inHeader = true;
  };
  const keep = (file: FilePatch, line: PatchLine): void => {
    if (file.lines.length < limits.perFile && at.kept++ < limits.total) file.lines.push(line);
  };

  for (const line of linesOf(text)) {
    const inHunk = (at.oldLeft > 0 || at.newLeft > 0) && /^([-+ ]|\r?$)/.test(line);
    if (!inHunk && line.startsWith('diff --git ')) start(nameIn(line.slice(11 + Math.ceil((line.length - 11) / 2))));
    else if (!inHunk && !at.inHeader && line.startsWith('--- ')) start('');
    const file = files.at(-1);
    if (!file) continue;

    const hunk = HUNK.exec(line);
    if (hunk) {
      const [before = 0, oldLeft = 1, after = 0, newLeft = 1] = hunk.slice(1).map((n) => (n ? Number(n) : undefined));
      Object.assign(at, { before, oldLeft, after, newLeft, inHeader: false });
      keep(file, { kind: 'hunk', text: line });
    } else if (inHunk) {
      const kind = line.startsWith('+') ? 'added' : line.startsWith('-') ? 'removed' : 'same';
      if (kind !== 'same') file[kind]++;
      if (kind !== 'added') at.oldLeft--;
      if (kind !== 'removed') at.newLeft--;
      const before = kind === 'added' ? undefined : at.before++;
      keep(file, { kind, text: line.slice(1), before, after: kind === 'removed' ? undefined : at.after++ });
    } else if (line.startsWith('\\ ')) keep(file, { kind: 'note', text: line.slice(2) });
    else if (at.inHeader) readHeader(file, line);
  }
  return files;
}
