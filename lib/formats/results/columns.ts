// Which column of a table of results holds what. Where two are equally likely, the choice is the uploader's.
import { HubError } from '@/lib/core/errors';
import { excerpt } from '@/lib/core/text';
import { columnKey, type Place } from '../tables/row';
import { malformed } from './result';

/** Usual names in ranks. The first rank that the file has a column of decides. */
const USUAL = {
  model: ['model', 'model_name', 'model_id', 'agent agent_name llm'],
  task: [
    'task_id',
    'task',
    'task_name',
    'instance_id problem_id question_id sample_id example_id item_id doc_id',
    'id',
  ],
  reward: [
    'reward',
    'score',
    'passed pass success correct is_correct resolved is_resolved solved',
    'result outcome verdict',
  ],
  trial: ['trial', 'trial_id', 'trial_index trial_idx trial_number trial_name', 'epoch', 'attempt', 'repeat'],
  cost: ['cost_usd', 'cost', 'total_cost total_cost_usd'],
  input_tokens: ['input_tokens', 'n_input_tokens total_input_tokens prompt_tokens tokens_in'],
  output_tokens: ['output_tokens', 'n_output_tokens total_output_tokens completion_tokens tokens_out'],
  tokens: ['total_tokens', 'tokens'],
  seconds: ['seconds', 'execution_time_sec', 'duration_sec', 'duration_seconds'],
  prompt: ['prompt', 'question', 'problem', 'instruction'],
  // A bare "answer" is as often the model's as the right one.
  answer: ['target', 'ground_truth', 'correct_answer', 'expected_answer'],
  messages: ['messages', 'transcript', 'trajectory', 'traj'],
  error: ['error', 'error_message', 'exception'],
  error_kind: ['error_kind'],
  stop_reason: ['stop_reason'],
  mark: ['mark'],
  bad_tool_calls: ['bad_tool_calls'],
  // Grouping changes every interval, so only the name that an export writes is recognised.
  group: ['task_group'],
  pass: ['pass_threshold'],
  claimed: ['claimed', 'claimed_score', 'reported_score'],
};

export type Field = keyof typeof USUAL;
export type Columns = Partial<Record<Field, string>>;

function isField(name: string): name is Field {
  return Object.hasOwn(USUAL, name);
}

const FIELDS = Object.keys(USUAL).filter(isField);

function ranks(field: Field): string[][] {
  return USUAL[field].map((rank) => rank.split(' ').map(columnKey));
}

/** From `task=COLUMN,reward=COLUMN`. An empty column leaves its field unread. */
export function parseMap(text = ''): Columns {
  const pairs = text.split(/,(?=[^,=]*=)/).filter((pair) => pair.trim());
  return Object.fromEntries(
    pairs.map((pair) => {
      const [, name = '', column = ''] = /^([^=]*)=(.*)$/s.exec(pair) ?? [];
      const field = FIELDS.find((one) => columnKey(one) === columnKey(name));
      if (field) return [field, column.trim()];
      const message = `"${excerpt(pair.trim(), 60)}" is not FIELD=COLUMN.`;
      throw HubError.of('invalid_request', [{ field: 'map', message, fix: `The fields are ${FIELDS.join(', ')}.` }]);
    }),
  );
}

export function columnKnower(map: Columns): (name: string) => boolean {
  const known = new Set([...FIELDS.flatMap((field) => ranks(field).flat()), ...Object.values(map).map(columnKey)]);
  return (name) => known.has(columnKey(name));
}

/** The columns that no field reads, among those whose names rank with `usual`. */
export function unreadRivals(names: string[], columns: Columns, usual: 'instance_id' | 'passed'): string[] {
  const rank = FIELDS.flatMap(ranks).find((one) => one.includes(columnKey(usual))) ?? [];
  return names.filter((name) => rank.includes(columnKey(name)) && !Object.values(columns).includes(name));
}

function listed(names: string[]): string {
  const shown = names.slice(0, 30).map((name) => `"${excerpt(name, 40)}"`);
  return `The columns are ${shown.join(', ')}${names.length > shown.length ? ', …' : '.'}`;
}

function mapped(names: string[], field: Field, wanted: string, place: Place): string {
  const name = names.find((one) => one === wanted) ?? names.find((one) => columnKey(one) === columnKey(wanted));
  if (name !== undefined) return name;
  const message = `There is no column "${excerpt(wanted, 60)}" for the ${field}.`;
  throw malformed({ ...place, message, fix: listed(names) });
}

function guessed(names: string[], field: Field, place: Place): string | undefined {
  for (const rank of ranks(field)) {
    const [first, second] = names.filter((name) => rank.includes(columnKey(name)));
    if (first && second) {
      const message = `Both "${excerpt(first, 60)}" and "${excerpt(second, 60)}" could hold the ${field}.`;
      throw malformed({ ...place, message, fix: `Map one, as in ${field}=${excerpt(first, 60)}.` });
    }
    if (first) return first;
  }
  return undefined;
}

export function chooseColumns(names: string[], map: Columns, place: Place): Columns {
  const taken = new Set(Object.values(map).map(columnKey));
  const free = names.filter((name) => !taken.has(columnKey(name)));
  const columns: Columns = {};
  for (const field of FIELDS) {
    const wanted = map[field];
    const name = wanted === undefined ? guessed(free, field, place) : wanted && mapped(names, field, wanted, place);
    if (name) columns[field] = name;
  }
  if (map.tokens === undefined && columns.input_tokens && columns.output_tokens) delete columns.tokens;

  const missing = [...(columns.task || columns.prompt ? [] : ['task']), ...(columns.reward ? [] : ['reward'])];
  if (missing.length === 0) return columns;
  const example = missing.map((field) => `${field}=COLUMN`).join();
  const message = `No column is known to hold the ${missing.join(' or the ')}.`;
  throw malformed({ ...place, message, fix: `Map it, as in ${example}. ${listed(names)}` });
}
