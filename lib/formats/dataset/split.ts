// The tasks of one split, checked as they stream by. Only fingerprints of their ids are kept.
import type { Problem } from '@/lib/core/errors';
import type { FrozenSplit } from '@/lib/core/generator';
import { jsonText } from '@/lib/core/json';
import type { Manifest } from '@/lib/core/manifest';
import { promptText, type Task } from '@/lib/core/task';
import { excerpt } from '@/lib/core/text';
import type { Faults } from '../faults';
import { LIMITS } from '../limits';
import {
  placeNumber,
  placeText,
  spend,
  unreadable,
  type Place,
  type Row,
  type RowOptions,
  type RowSource,
} from '../tables/row';
import { readRows } from '../tables/rows';
import { columnFinder, columnKnower, listColumns, type Columns, type Field } from './columns';
import { imageColumns, pictureFinder, type FindPicture } from './pictures';
import { fingerprint, Seen } from './seen';
import { contentId, readLabel, readTask } from './task';
import { expandRows, type FilledRow } from './variables';

export interface SplitTask {
  task: Task;
  group: string | null;
  place: Place;
}

export interface SplitReading extends Pick<
  RowOptions,
  'encoding' | 'delimiter' | 'sheet' | 'budget' | 'onWarning' | 'onRead' | 'onSheets'
> {
  manifest: Manifest;
  /** Filled with the columns that were chosen. */
  columns: Columns;
  checkTask(task: Task): Problem[];
  faults: Faults;
  generate?: FrozenSplit | undefined;
  family?: string | undefined;
  /** Without it, only data URLs are images. */
  findPicture?: FindPicture;
}

function missingColumn(row: Row, field: Field, name: string | undefined): Problem {
  const lack = name === undefined ? `No column has a usual name for the ${field}.` : `There is no column "${name}".`;
  const fix = `Name the right one as dataset.fields.${field} in envhub.yaml.`;
  return { ...row.place, message: `${lack} The row has: ${listColumns(row)}.`, fix };
}

/** A column that the manifest names must be in every row. `id: id` only repeats the default, under which ids are optional. */
function missingField({ fields, template }: Manifest['dataset'], found: Columns): Field | undefined {
  const named = (['id', 'answer', 'group'] as const).filter(
    (field) => fields[field] && !(field === 'id' && fields.id === 'id'),
  );
  return (template === undefined ? (['prompt', ...named] as const) : named).find((field) => found[field] === undefined);
}

/** So that `reference: '{canonical_solution}'` works though that column became the answer. */
function referencedColumns({ scoring }: Manifest, row: Row, found: Columns): Task['metadata'] {
  const names = [found.id, found.prompt, found.answer].flatMap((name) =>
    name && !/^(id|prompt|answer|target)$/.test(name) && scoring.reference?.includes(`{${name}}`) ? [name] : [],
  );
  return Object.fromEntries(names.map((name) => [name, row.values[name] ?? null]));
}

/** A generator's rows are finished tasks, as those of its stream are, whatever the other splits' files are like. */
function generatedLayout({ fields: { group }, splits }: Manifest['dataset']): Manifest['dataset'] {
  return { fields: { id: 'id', prompt: 'prompt', answer: 'answer', group }, splits };
}

function sizeOf({ values }: Row): number {
  return Object.values(values).reduce<number>((sum, value) => sum + jsonText(value).length, 0);
}

export async function* readSplit(source: RowSource, reading: SplitReading): AsyncGenerator<SplitTask> {
  const { manifest, columns, faults, checkTask, generate, family, findPicture = pictureFinder(), ...options } = reading;
  const dataset = generate ? generatedLayout(manifest.dataset) : manifest.dataset;
  const { fields, template } = dataset;
  const findColumns = columnFinder(fields, columns, template === undefined ? [] : ['prompt']);
  const picturing = { columns: dataset.images ?? [], find: findPicture };
  const unseen = new Set(picturing.columns);
  const firstPlaces = new Seen();
  const copies = new Seen();
  const faultsBefore = faults.count;
  let rows = 0;

  const onFault = (problem: Problem): void => faults.add(problem);
  const written = readRows(source, { ...options, knowsColumn: columnKnower(fields), onFault });
  const { budget = { bytes: LIMITS.unpackedBytes } } = options;
  const filled: AsyncIterable<FilledRow> =
    fields.variables === undefined
      ? written
      : expandRows(written, {
          column: fields.variables,
          asColumns: template !== undefined,
          findColumns,
          budget,
          onFault,
        });
  for await (const row of filled) {
    rows++;
    const found = findColumns(row);
    const missing = missingField(dataset, found);
    if (missing) {
      const problem = missingColumn(row, missing, columns[missing] ?? fields[missing]);
      // In the first row it is the file's fault, and every other row would repeat it.
      if (rows === 1) throw unreadable(problem);
      faults.add(problem);
      continue;
    }
    for (const name of unseen) if (imageColumns(row, [name]).length > 0) unseen.delete(name);
    const read = readTask(row, found, template, picturing);
    if ('message' in read) {
      faults.add({ ...row.place, ...read });
      continue;
    }
    // What the file holds once is counted already.
    if (template !== undefined)
      spend(budget, Math.max(0, promptText(read.content.prompt).length - sizeOf(row)), source.name);

    let id = read.id ?? contentId(read.content);
    let key = fingerprint(id);
    if (read.id === null && firstPlaces.get(key)) {
      const copy = (copies.get(key) ?? 1) + 1;
      copies.set(key, copy);
      id = `${id}-${copy}`;
      key = fingerprint(id);
    }
    const first = firstPlaces.get(key);
    if (first) {
      const message = `The id "${excerpt(id, 80)}" is already used on ${placeText(first)}.`;
      faults.add({
        ...row.place,
        message,
        fix: 'Give each task its own id, or set dataset.fields.id to a unique column.',
      });
      continue;
    }
    firstPlaces.set(key, placeNumber(row.place, rows));

    const { prompt, answer, metadata } = read.content;
    const referenced = manifest.scoring.reference && referencedColumns(manifest, row, found);
    const task = { id, prompt, answer, metadata: referenced ? { ...metadata, ...referenced } : metadata };
    const problems = checkTask(task);
    const own = read.group ?? row.template;
    // A task cannot know that variants of it will follow, so each is the head of a family.
    const group = family === undefined ? (own ?? null) : (readLabel(row.values[family] ?? null) ?? own ?? id);
    if (problems.length > 0) faults.add(...problems.map((problem) => ({ ...problem, ...row.place })));
    else yield { task, group, place: row.place };
  }

  const file = source.name;
  if (rows > 0 && faults.count === faultsBefore) {
    const fix = 'Correct dataset.images in envhub.yaml.';
    for (const name of unseen) faults.add({ file, message: `No row has the image column "${name}".`, fix });
  }
  if (rows === 0 && faults.count === faultsBefore) {
    faults.add({ file, message: 'The split has no tasks.', fix: 'Add rows, or remove the split from envhub.yaml.' });
  }
}
