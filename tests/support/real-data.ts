import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';

/** A file of the public data that lies beside the repository. Tests that need an absent one skip, and this says so. */
export function realData(name: string) {
  const path = resolve(import.meta.dirname, '../../../shared/data', name);
  const present = existsSync(path);
  if (!present) console.warn(`Skipping the tests that need ${path}, which is absent.`);
  const rows = () =>
    readFileSync(path, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  return { path, present, rows };
}
