import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import type { UserCaller } from '@/lib/core/caller';
import { stringifyJson } from '@/lib/core/json';
import type { Visibility } from '@/lib/core/names';

/** An object is written as YAML or JSON, and an array as JSON Lines, by the path's ending. */
export type Files = Record<string, string | Buffer | object>;

let root: string | undefined;

/** A new empty folder, removed when the process ends. */
export function scratchFolder(): string {
  if (!root) {
    const made = (root = mkdtempSync(join(tmpdir(), 'envhub-test-')));
    process.once('exit', () => rmSync(made, { recursive: true, force: true }));
  }
  return mkdtempSync(join(root, 'environment-'));
}

function contentOf(path: string, content: Files[string]): string | Buffer {
  if (typeof content === 'string' || Buffer.isBuffer(content)) return content;
  if (path.endsWith('.yaml')) return stringify(content);
  if (path.endsWith('.jsonl') && Array.isArray(content))
    return content.map((row) => `${stringifyJson(row)}\n`).join('');
  return stringifyJson(content);
}

export function writeEnvironment(files: Files, dir = scratchFolder()): string {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), contentOf(path, content));
  }
  return dir;
}

/** Three sums, scored as numbers. `manifest` replaces top-level keys, and `files` adds or replaces files. */
export function sums(manifest: object = {}, files: Files = {}): Files {
  return {
    'envhub.yaml': {
      format: 1,
      name: 'sums',
      version: '1.0.0',
      description: 'Small sums',
      dataset: { splits: { test: { file: 'data/test.jsonl' } } },
      scoring: { rubric: [{ name: 'correct', type: 'number' }] },
      ...manifest,
    },
    'data/test.jsonl': [1, 2, 3].map((n) => ({ id: `t${n}`, question: `What is ${n} + ${n}?`, answer: `${2 * n}` })),
    ...files,
  };
}

/** Gives owner/name@version. */
export async function publishEnvironment(
  caller: UserCaller,
  files: Files,
  visibility: Visibility = 'public',
): Promise<string> {
  // Loaded late, so that tests with no database can use the rest of this file.
  const { publishFolder } = await import('@/lib/services/registry/publish');
  return (await publishFolder(caller.namespaceId, writeEnvironment(files), visibility)).ref;
}
