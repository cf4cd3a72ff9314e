// The rules for an environment's list of files, whether it comes from a folder or from an archive.
import { HubError, type Problem } from '@/lib/core/errors';
import { formatCount } from '@/lib/core/format';
import { pathFault } from '@/lib/core/paths';
import { excerpt } from '@/lib/core/text';
import { LIMITS, sizeText } from '../limits';
import type { HashedFile } from './digest';

export interface BundleFile extends HashedFile {
  size: number;
  /** Where its bytes are on this machine. */
  location: string;
}

const LITTER = new RegExp(
  `^(?:${[
    // Ignore files go too, so that a pulled folder has none and is pushed whole.
    String.raw`\.env.*|\.git|\.gitignore|\.hg|\.svn`,
    String.raw`node_modules|__pycache__|.*\.pyc|\.venv|\.(pytest|mypy|ruff)_cache|\.ipynb_checkpoints`,
    String.raw`\.DS_Store|\._.*|__MACOSX|Thumbs\.db|desktop\.ini|.*:Zone\.Identifier`,
    String.raw`.*~|\..*\.sw[op]|~\$.*|\.~lock\..*`,
  ].join('|')})$`,
  'is',
);

/** Secrets, history, caches and what systems and editors leave behind. It is never published. */
export function isLitter(path: string): boolean {
  return path.split('/').some((name) => LITTER.test(name));
}

export function pathProblem(path: string): Problem | null {
  const message = pathFault(path);
  return message ? { file: excerpt(path, 200), message, fix: 'Rename it, and pack the folder from inside.' } : null;
}

export function tooLarge(file: string): HubError {
  const message = `An environment can be ${sizeText(LIMITS.unpackedBytes)} at most, unpacked.`;
  return HubError.of('too_large', [{ file, message, fix: 'Leave large files out, with .envhubignore.' }]);
}

/** Keeps count as files are found, and refuses at the first one past a limit. */
export function fileCounter(): (path: string, size: number) => void {
  let files = 0;
  let bytes = 0;
  return (file, size) => {
    if ((bytes += size) > LIMITS.unpackedBytes) throw tooLarge(file);
    if (++files <= LIMITS.files) return;
    const message = `An environment can have ${formatCount(LIMITS.files)} files at most.`;
    throw HubError.of('too_large', [{ file, message, fix: 'Leave some out, with .envhubignore.' }]);
  };
}

/** Paths that could not all be written, here or on a system that ignores case. */
export function collisions(files: readonly { path: string }[]): Problem[] {
  const seen = new Map<string, string>();
  const problems: Problem[] = [];
  for (const { path } of files) {
    const other = seen.get(path.toLowerCase());
    if (other === path) problems.push({ file: path, message: 'The file is there twice.', fix: 'Pack it once.' });
    else if (other)
      problems.push({ file: path, message: `Its name differs from ${other} only in case.`, fix: 'Rename one.' });
    else seen.set(path.toLowerCase(), path);
  }
  for (const { path } of files) {
    const parent = parentsOf(path).find((folder) => seen.has(folder.toLowerCase()));
    if (parent) problems.push({ file: path, message: `${parent} is both a file and a folder.`, fix: 'Rename one.' });
  }
  return problems.slice(0, LIMITS.problems);
}

/** For a/b/c: a, a/b. */
export function parentsOf(path: string): string[] {
  const parts = path.split('/');
  return parts.slice(1).map((_, index) => parts.slice(0, index + 1).join('/'));
}
