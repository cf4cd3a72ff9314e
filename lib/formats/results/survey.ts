// The first reading of a file: every row is checked, and only what is needed to place and to score it is kept.
import { IMPORT_LIMITS, type ImportQuery } from '@/lib/core/api/uploads';
import { HubError } from '@/lib/core/errors';
import { formatCount, plural } from '@/lib/core/format';
import type { Prompt } from '@/lib/core/task';
import { excerpt } from '@/lib/core/text';
import { sha256 } from '../bundle/digest';
import type { Place } from '../tables/row';
import { malformed, tooLarge, type Claim, type ReadOptions, type Result, type ResultFile } from './result';
import { claimOf } from './values';

export interface FileTask {
  /** Its id, or else the hash of its prompt. */
  key: string;
  hasId: boolean;
  promptHash: string | null;
  group: string | null;
  place: Place;
  /** The index of the result that says most about it. */
  source: number;
}

export interface Trial {
  /** Among the file's results. */
  index: number;
  label: string | null;
  reward: number | null;
  verdict: boolean | undefined;
  /** Of what it says, but not of its place or its task's name. */
  hash: string;
}

export interface FileModel {
  name: string;
  claim: Claim | undefined;
  tasks: Map<FileTask, Trial[]>;
}

export interface Survey {
  models: FileModel[];
  tasks: FileTask[];
  transcripts: number;
  pass: number | undefined;
}

type Options = Pick<ImportQuery, 'fileName' | 'model' | 'claimed'> & Pick<ReadOptions, 'onWarning'>;

/** Of the user's turns alone, since a system prompt may belong to the task in one tool and to the harness in another. */
export function promptHash(prompt: Prompt): string | null {
  const turns =
    typeof prompt === 'string' ? [prompt] : prompt.flatMap((one) => (one.role === 'user' ? one.content : []));
  const text = turns.join(' ').normalize('NFC').replace(/\s+/g, ' ').trim();
  return text ? sha256(text).slice(0, 16) : null;
}

function tooMany(place: Place, message: string): HubError {
  return HubError.of('too_large', [{ ...place, message, fix: 'Split the file.' }]);
}

function noteTask(tasks: Map<string, FileTask>, { task, place }: Result, index: number, options: Options): FileTask {
  const known = task.id === null ? undefined : tasks.get(task.id);
  const hash = promptHash(task.prompt);
  if (known?.promptHash) {
    if (hash && hash !== known.promptHash) {
      const message = 'Some rows have the same task but different prompts. They count as trials of one task.';
      options.onWarning({ file: place.file, message, fix: 'If they are different tasks, give each its own id.' });
    }
    return known;
  }
  const key = task.id ?? hash;
  if (key === null)
    throw malformed({ ...place, message: 'The row names no task.', fix: 'Name it, or remove the row.' });
  const noted = tasks.get(key) ?? {
    key,
    hasId: task.id !== null,
    promptHash: hash,
    group: task.group,
    place,
    source: index,
  };
  if (hash && !noted.promptHash) Object.assign(noted, { promptHash: hash, source: index });
  tasks.set(key, noted);
  return noted;
}

function noteTrial(model: FileModel, task: FileTask, trial: Trial, place: Place): void {
  const trials = model.tasks.get(task) ?? [];
  const subject = (): string =>
    `${model.name ? `"${model.name}"` : 'The model'} on the task "${excerpt(task.key, 80)}"`;
  if (trial.label !== null && trials.some(({ label }) => label === trial.label)) {
    const message = `${subject()} has the trial "${excerpt(trial.label, 60)}" twice.`;
    throw malformed({ ...place, message, fix: 'Remove one. If they are two trials, map trial= to ignore the labels.' });
  }
  if (trials.push(trial) > IMPORT_LIMITS.trials) {
    throw tooMany(place, `${subject()} can have ${formatCount(IMPORT_LIMITS.trials)} trials at most.`);
  }
  model.tasks.set(task, trials);
}

function sameThroughout(what: string, earlier: number | undefined, now: number | undefined, place: Place): void {
  if (earlier === undefined || now === undefined || earlier === now) return;
  throw malformed({ ...place, message: `The ${what} is ${now} here and ${earlier} above.`, fix: 'Give only one.' });
}

/** `nameless` is the place of the first row that names no model. */
function namedModels(found: FileModel[], nameless: Place | undefined, file: ResultFile, options: Options): FileModel[] {
  const { fileName, model: wanted } = options;
  const [only] = found;
  if (only && found.length === 1) {
    const name = wanted ?? (only.name || file.likelyModel?.slice(0, IMPORT_LIMITS.modelCharacters));
    if (!name) {
      const fix = 'Name it (--model in the CLI), or map model=COLUMN.';
      throw HubError.of('invalid_request', [{ field: 'model', message: `${fileName} names no model.`, fix }]);
    }
    if (!wanted && !only.name) options.onWarning({ message: `The model, ${name}, is taken from the file's name.` });
    return [{ ...only, name }];
  }
  if (nameless) throw malformed({ ...nameless, message: 'The row names no model.', fix: 'Name it, as other rows do.' });
  const picked = found.filter(({ name }) => wanted === undefined || name === wanted);
  if (picked.length > 0) return picked;
  const message = `${fileName} holds ${plural(found.length, 'model')}, and "${wanted}" is not among them.`;
  const fix = `Leave the model out, or pick one of: ${excerpt(found.map(({ name }) => name).join(', '), 600)}`;
  throw HubError.of('invalid_request', [{ field: 'model', message, fix }]);
}

function withClaim(models: FileModel[], claimed: number | undefined): FileModel[] {
  if (claimed === undefined) return models;
  if (models.length === 1) return models.map((model) => ({ ...model, claim: claimOf(claimed) }));
  const message = `One score cannot be claimed for ${plural(models.length, 'model')}.`;
  throw HubError.of('invalid_request', [
    { field: 'claimed', message, fix: 'Pick a model, or add a column "claimed".' },
  ]);
}

export async function surveyResults(file: ResultFile, options: Options): Promise<Survey> {
  const tasks = new Map<string, FileTask>();
  const found = new Map<string, FileModel>();
  const transcripts = new Map<string, number>();
  let [index, size] = [0, 0];
  let pass: number | undefined;
  let nameless: Place | undefined;

  for await (const result of file.read()) {
    const { place, outcome, events, usage } = result;
    if (index === IMPORT_LIMITS.rows) throw tooMany(place, `A file can hold ${formatCount(index)} results at most.`);
    const name = result.model ?? '';
    if (!name) nameless ??= place;
    const model = found.get(name) ?? { name, claim: undefined, tasks: new Map<FileTask, Trial[]>() };
    if (found.set(name, model).size > IMPORT_LIMITS.models) {
      throw tooMany(place, `A file can hold ${IMPORT_LIMITS.models} models at most. Is the right column the model?`);
    }
    sameThroughout('claimed score', model.claim?.value, result.claim?.value, place);
    sameThroughout('pass threshold', pass, result.pass, place);
    model.claim ??= result.claim;
    pass ??= result.pass;

    const said = JSON.stringify([result.trial, outcome.reward, usage, events]);
    size += events.length > 0 ? said.length : 0;
    if (size > IMPORT_LIMITS.unpackedBytes) throw tooLarge(place, 'Transcripts', IMPORT_LIMITS.unpackedBytes);
    if (events.length > 0) transcripts.set(name, (transcripts.get(name) ?? 0) + 1);
    const trial = {
      index,
      label: result.trial,
      reward: outcome.reward,
      verdict: result.verdict,
      hash: sha256(said).slice(0, 12),
    };
    noteTrial(model, noteTask(tasks, result, index++, options), trial, place);
  }

  const models = withClaim(namedModels([...found.values()], nameless, file, options), options.claimed);
  const counts = found.size === 1 ? [...transcripts.values()] : models.map(({ name }) => transcripts.get(name) ?? 0);
  return {
    models,
    tasks: [...tasks.values()].filter((task) => models.some((model) => model.tasks.has(task))),
    transcripts: counts.reduce((sum, count) => sum + count, 0),
    pass,
  };
}
