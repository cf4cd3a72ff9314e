import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';

const FOLDER = process.env.ENVHUB_TEST_DATA_DIR || resolve(import.meta.dirname, '../../../shared/data');

/** A file of public data, which the repository does not hold. Tests that need an absent one skip, and this says so. */
export function realData(name: string) {
  const path = resolve(FOLDER, name);
  const present = existsSync(path);
  if (!present) console.warn(`Skipping the tests that need ${path}, which is absent.`);
  const rows = () =>
    readFileSync(path, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  return { path, present, rows };
}
