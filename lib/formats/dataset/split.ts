// The tasks of one split, checked as they stream by. Only their ids are kept.
import type { Problem } from '@/lib/core/errors';
import { plural } from '@/lib/core/format';
import type { Manifest } from '@/lib/core/manifest';
import type { Task } from '@/lib/core/task';
import { excerpt } from '@/lib/core/text';
import type { Faults } from '../faults';
import { unreadable, type Row, type RowOptions, type RowSource } from '../tables/row';
import { readRows } from '../tables/rows';
import { columnFinder, columnKnower, listColumns, type Columns, type Field, type Fields } from './columns';
import { contentId, readTask } from './task';

export interface SplitTask {
  task: Task;
  group: string | null;
}

export interface SplitReading extends Pick<RowOptions, 'encoding' | 'delimiter' | 'budget' | 'onWarning'> {
  manifest: Manifest;
  /** Filled with the columns that were chosen. */
  columns: Columns;
  checkTask(task: Task): Problem[];
  faults: Faults;
}

function missingColumn(row: Row, field: Field, name: string | undefined): Problem {
  const lack = name === undefined ? `No column has a usual name for the ${field}.` : `There is no column "${name}".`;
  const fix = `Name the right one as dataset.fields.${field} in envhub.yaml.`;
  return { ...row.place, message: `${lack} The row has: ${listColumns(row)}.`, fix };
}

/** A column that the manifest names must be in every row. `id: id` only repeats the default, under which ids are optional. */
function missingField(fields: Fields, found: Columns): Field | undefined {
  const named = (['id', 'answer', 'group'] as const).filter(
    (field) => fields[field] && !(field === 'id' && fields.id === 'id'),
  );
  return (['prompt', ...named] as const).find((field) => found[field] === undefined);
}

/** So that `reference: '{canonical_solution}'` works though that column became the answer. */
function referencedColumns({ scoring }: Manifest, row: Row, found: Columns): Task['metadata'] {
  const names = [found.id, found.prompt, found.answer].flatMap((name) =>
    name && !/^(id|prompt|answer|target)$/.test(name) && scoring.reference?.includes(`{${name}}`) ? [name] : [],
  );
  return Object.fromEntries(names.map((name) => [name, row.values[name] ?? null]));
}

export async function* readSplit(source: RowSource, reading: SplitReading): AsyncGenerator<SplitTask> {
  const { manifest, columns, faults, checkTask, ...options } = reading;
  const { fields } = manifest.dataset;
  const findColumns = columnFinder(fields, columns);
  const firstLines = new Map<string, number | undefined>();
  const copies = new Map<string, number>();
  const faultsBefore = faults.count;
  let repeated = 0;
  let rows = 0;

  const onFault = (problem: Problem): void => faults.add(problem);
  for await (const row of readRows(source, { ...options, knowsColumn: columnKnower(fields), onFault })) {
    rows++;
    const found = findColumns(row);
    const missing = missingField(fields, found);
    if (missing) {
      const problem = missingColumn(row, missing, columns[missing] ?? fields[missing]);
      // In the first row it is the file's fault, and every other row would repeat it.
      if (rows === 1) throw unreadable(problem);
      faults.add(problem);
      continue;
    }
    const read = readTask(row, found);
    if ('message' in read) {
      faults.add({ ...row.place, ...read });
      continue;
    }

    let id = read.id ?? contentId(read.content);
    if (read.id === null && firstLines.has(id)) {
      const copy = (copies.get(id) ?? 1) + 1;
      copies.set(id, copy);
      id = `${id}-${copy}`;
      repeated++;
    }
    if (firstLines.has(id)) {
      const line = firstLines.get(id);
      const message = `The id "${excerpt(id, 80)}" is already used${line && line !== row.place.line ? ` on line ${line}` : ''}.`;
      faults.add({
        ...row.place,
        message,
        fix: 'Give each task its own id, or set dataset.fields.id to a unique column.',
      });
      continue;
    }
    // A copy, since the id may be a slice of its row's text, and would keep all of that in memory.
    firstLines.set(Buffer.from(id).toString(), row.place.line);

    const metadata = { ...read.content.metadata, ...referencedColumns(manifest, row, found) };
    const task = { id, ...read.content, metadata };
    const problems = checkTask(task);
    if (problems.length > 0) faults.add(...problems.map((problem) => ({ ...problem, ...row.place })));
    else yield { task, group: read.group };
  }

  const file = source.name;
  if (rows === 0 && faults.count === faultsBefore) {
    faults.add({ file, message: 'The split has no tasks.', fix: 'Add rows, or remove the split from envhub.yaml.' });
  }
  if (repeated > 0) {
    const message = `${plural(repeated, 'row repeats', 'rows repeat')} an earlier one. Each counts as a task of its own.`;
    options.onWarning?.({ file, message, fix: 'Remove the copies if that is not meant.' });
  }
}
