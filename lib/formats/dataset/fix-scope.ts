// How large a repository task's reference fix is, as columns that results can be broken down by.
import type { Manifest } from '@/lib/core/manifest';
import { isPatch, readPatch } from '@/lib/core/patch';
import type { Task } from '@/lib/core/task';
import { taskPath } from '@/lib/core/templates';

type ReadFile = (path: string) => Promise<Uint8Array | null>;

export function hasFixScope({ harness }: Manifest): boolean {
  return harness.tools.some(({ type }) => type === 'repository');
}

async function referenceOf({ scoring }: Manifest, task: Task, readFile: ReadFile): Promise<string> {
  const { file, column = 'patch' } = scoring.solution ?? {};
  if (file !== undefined) {
    const path = taskPath(file, task);
    return new TextDecoder().decode((path && (await readFile(path))) || undefined);
  }
  const value = column === 'answer' ? task.answer : task.metadata[column];
  return typeof value === 'string' ? value : '';
}

function scopeOf(files: number, lines: number): string {
  if (files > 1) return 'several files';
  return lines <= 5 ? 'one file, up to 5 lines' : 'one file, over 5 lines';
}

/** A task whose reference is not a patch is left as it is, and the dataset's own columns of these names stand. */
export async function withFixScope(manifest: Manifest, task: Task, readFile: ReadFile): Promise<Task> {
  const reference = hasFixScope(manifest) ? await referenceOf(manifest, task, readFile) : '';
  if (!isPatch(reference)) return task;
  const files = readPatch(reference, { perFile: 0, total: 0 });
  const lines = files.reduce((sum, { added, removed }) => sum + added + removed, 0);
  const scope = { fix_files: files.length, fix_lines: lines, fix_scope: scopeOf(files.length, lines) };
  return { ...task, metadata: { ...task.metadata, ...scope, ...task.metadata } };
}
