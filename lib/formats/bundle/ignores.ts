// .gitignore as git reads it, and .envhubignore, which has the last word in its folder.
import { readFile, stat } from 'node:fs/promises';
import { dirname, join, relative, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { decodeText } from '../encoding';

/** The rules in force in a folder, from the outermost inwards. */
export type Ignores = readonly { folder: string; rules: Ignore }[];

export async function withRulesOf(folder: string, outer: Ignores): Promise<Ignores> {
  const files = await Promise.all(
    ['.gitignore', '.envhubignore'].map((name) =>
      readFile(join(/* turbopackIgnore: true */ folder, name)).catch(() => null),
    ),
  );
  const texts = files.flatMap((bytes) => (bytes ? [decodeText(bytes)] : []));
  return texts.length > 0 ? [...outer, { folder, rules: ignore({ ignorecase: false }).add(texts.join('\n')) }] : outer;
}

export function isIgnored(ignores: Ignores, location: string, isFolder: boolean): boolean {
  return ignores.reduce((ignoredSoFar, { folder, rules }) => {
    const path = relative(folder, location).split(sep).join('/') + (isFolder ? '/' : '');
    const { ignored, unignored } = ignore.isPathValid(path) ? rules.test(path) : { ignored: false, unignored: false };
    return ignored || (ignoredSoFar && !unignored);
  }, false);
}

/** The rules of the repository that holds `root`, unless they ignore `root` itself, which would leave nothing. */
export async function inheritedRules(root: string): Promise<Ignores> {
  const above: string[] = [];
  for (
    let folder = root;
    !(await stat(join(/* turbopackIgnore: true */ folder, '.git')).catch(() => null));
    folder = dirname(folder)
  ) {
    if (dirname(folder) === folder) return [];
    above.unshift(dirname(folder));
  }
  let ignores: Ignores = [];
  for (const folder of above) ignores = await withRulesOf(folder, ignores);
  return isIgnored(ignores, root, true) ? [] : ignores;
}
