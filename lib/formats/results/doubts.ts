// Rows that can be read, but probably not as their author meant them. Each doubt would move a score, so none is silent.
import { jsonText } from '@/lib/core/json';
import { excerpt } from '@/lib/core/text';
import { columnKey, type Row } from '../tables/row';
import { unreadRivals, type Columns } from './columns';
import { malformed, type ReadOptions, type Result } from './result';
import { readLabel } from './values';

/** Columns whose values are usually reported apart, each with its own score. */
const APART = /^(split|dataset|benchmark|environment|env|temperature|reasoningeffort)$/;
const SUMMARY = /^((grand|sub) ?)?(total|average|avg|mean|overall):?$/i;

export type RowCheck = (row: Row, result: Result) => void;

/** Tells when a column's value differs from the first that came under the same key. */
function changes(): (key: unknown[], value: string | null | undefined) => boolean {
  const first = new Map<string, string>();
  return (parts, value) => {
    if (!value) return false;
    const key = JSON.stringify(parts);
    if (!first.has(key)) first.set(key, value);
    return first.get(key) !== value;
  };
}

/** Many tools put the benchmark or a category under "task", and the task itself under "doc_id" or "question_id". */
function finerIds(names: string[], columns: Columns, map: Columns): RowCheck {
  const vague = map.task === undefined && /^task(name)?$/.test(columnKey(columns.task ?? ''));
  const rivals = vague ? unreadRivals(names, columns, 'instance_id') : [];
  const changed = changes();
  return ({ place, values }, { task }) => {
    const finer = rivals.find((name) => changed([name, task.id], readLabel(values[name])));
    if (!finer) return;
    const message = `Rows of "${excerpt(task.id ?? '', 60)}" differ in "${finer}", so that or "${columns.task}" could hold the task.`;
    throw malformed({ ...place, message, fix: `Map one, as in task=${finer}.` });
  };
}

function pooledRows(names: string[], columns: Columns, options: ReadOptions): RowCheck {
  const apart = names.filter((name) => APART.test(columnKey(name)) && !Object.values(columns).includes(name));
  const changed = changes();
  return ({ place, values }, { model }) => {
    for (const name of apart.filter((one) => changed([one, model], readLabel(values[one])))) {
      const message = `A model's rows differ in "${name}", which is not read, so they all make one run.`;
      options.onWarning({ file: place.file, message, fix: 'To keep them apart, import a file for each value.' });
    }
  };
}

/** For one reading of a table, whose columns are `names`. */
export function rowChecks(names: string[], columns: Columns, map: Columns, options: ReadOptions): RowCheck {
  const checks = [finerIds(names, columns, map), pooledRows(names, columns, options)];
  return (row, result) => {
    const { place, task, outcome } = result;
    for (const check of checks) check(row, result);
    if (task.id && SUMMARY.test(task.id)) {
      const message = `"${task.id}" counts as a task.`;
      options.onWarning({ ...place, message, fix: 'If the row sums up the others, remove it.' });
    }
    const error = columns.error === undefined ? '' : jsonText(row.values[columns.error] ?? null).trim();
    if (outcome.reward === 0 && !/^(|0|-|false|no|none|null|nan|n\/?a)$/i.test(error)) {
      const message = `Some rows have both an error in "${columns.error}" and a reward of 0, and count as failures.`;
      options.onWarning({ file: place.file, message, fix: 'Empty the reward where the model was not at fault.' });
    }
  };
}
