// The environment that `envhub init` writes: small, valid, and commented where an author will edit first.
import { lstat, mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { HubError } from '@/lib/core/errors';
import { MANIFEST_FILE } from '@/lib/core/manifest';
import { nameSchema } from '@/lib/core/names';

const TASKS = [
  { id: 'eggs', question: 'A box holds 12 eggs. How many eggs are in 7 boxes?', answer: '84' },
  { id: 'train', question: 'A train covers 180 km in 2 hours. How many km does it cover in 5 hours?', answer: '450' },
  { id: 'change', question: 'Three pens cost $4 each. How many dollars of change are left from $20?', answer: '8' },
];

function template(name: string): Record<string, string> {
  return {
    [MANIFEST_FILE]: `format: 1
name: '${name}'
version: 1.0.0 # A published version never changes: raise this with every edit.
description: Short word problems with one number as the answer
tags: [math]

dataset:
  # Usual column names are recognised. Name others with: fields: { prompt: my_column, answer: my_other_column }
  splits:
    test: { file: data/test.jsonl } # Add hidden: true to withhold a split.

harness:
  system: 'Solve the problem. End with a line "A: <number>".'

scoring:
  reference: 'A: {target}' # What a right reply looks like.
  rubric:
    - { name: correct, type: number, extract: 'A:\\s*(.+)' }
`,
    'data/test.jsonl': TASKS.map((task) => `${JSON.stringify(task)}\n`).join(''),
    'README.md': `# ${name}\n\nShort word problems. A reply passes when its last line gives the right number.\n`,
  };
}

function nameFor(dir: string): string {
  const words = basename(resolve(dir)).toLowerCase().normalize('NFD').replace(/\p{M}/gu, '');
  const name = words
    .replace(/[^a-z0-9._-]+/g, '-')
    .slice(0, 64)
    .replace(/^[._-]+|[._-]+$/g, '');
  return nameSchema.safeParse(name).data ?? 'my-environment';
}

/** A README or a dataset that is already there is kept. */
export async function writeTemplate(dir: string): Promise<{ dir: string; name: string; files: string[] }> {
  const exists = async (path: string): Promise<boolean> => (await lstat(join(dir, path)).catch(() => null)) !== null;
  if (await exists(MANIFEST_FILE)) {
    throw new HubError(
      'invalid_state',
      `${join(dir, MANIFEST_FILE)} is there already. Edit it, or name another folder.`,
    );
  }
  const name = nameFor(dir);
  const files: string[] = [];
  for (const [path, content] of Object.entries(template(name))) {
    if (await exists(path)) continue;
    await mkdir(dirname(join(dir, path)), { recursive: true });
    await writeFile(join(dir, path), content, { flag: 'wx' });
    files.push(path);
  }
  return { dir, name, files };
}
