// verifiers' output as results: results.jsonl with its metadata.json, or traces.jsonl.
import type { z } from 'zod';
import { IMPORT_LIMITS } from '@/lib/core/api/uploads';
import { HubError } from '@/lib/core/errors';
import { formatCount, plural } from '@/lib/core/format';
import { isJsonObject } from '@/lib/core/json';
import type { BundleFile } from '../../bundle/files';
import { LIMITS } from '../../limits';
import { fileSource, type Row, type RowSource } from '../../tables/row';
import { readRows } from '../../tables/rows';
import { exactClaim, malformed, tooLarge, type ReadOptions, type Result, type ResultFile } from '../result';
import { shaped } from '../shape';
import { correctedNumbering } from './numbering';
import { isRollout, readRollout } from './rollout';
import { metadataSchema } from './schemas';

export const ROLLOUT_FILE = /(^|\/)(results|traces)\.jsonl$/;
export const METADATA_FILE = 'metadata.json';

export type Metadata = Partial<z.output<typeof metadataSchema>>;

const SAMPLE_COLUMNS = { task: 'example_id', reward: 'reward', prompt: 'prompt', messages: 'completion' };
const EPISODE_COLUMNS = {
  task: 'task.data.idx',
  reward: 'traces.rewards',
  prompt: 'task.data.prompt',
  messages: 'traces.nodes',
};

/**
 * Its mean counts a failed rollout as 0, and then says nothing about ours. Some releases save the metadata before they
 * have filled it in, with a mean of 0 and no metrics.
 */
export function statedReward({ avg_reward, avg_error, avg_metrics }: Metadata): number | null {
  const unfilled = avg_reward === 0 && isJsonObject(avg_metrics) && Object.keys(avg_metrics).length === 0;
  return avg_error || unfilled ? null : (avg_reward ?? null);
}

export function verifiersResults(source: RowSource, options: ReadOptions, metadata: Metadata = {}): ResultFile {
  const { model = null, num_examples, rollouts_per_example } = metadata;
  const value = statedReward(metadata);
  const claim = value === null ? undefined : exactClaim(value);
  const columns = { ...SAMPLE_COLUMNS };

  const file = source.name;
  const rows = (): AsyncGenerator<Row> =>
    readRows(source, { ...options, budget: { bytes: IMPORT_LIMITS.unpackedBytes } });

  async function* read(): AsyncGenerator<Result> {
    const numbering = await correctedNumbering(rows());
    if (numbering) {
      const message =
        'Its ids give one number to different tasks, as some releases of verifiers did. They are not used.';
      options.onWarning({ file, message });
    }
    let count = 0;
    for await (const { place, values } of rows()) {
      if (count === 0 && !('completion' in values)) Object.assign(columns, EPISODE_COLUMNS);
      else if (count === 0 && !('example_id' in values)) columns.task = 'id';
      const result = readRollout(values, place);
      const task = numbering ? { ...result.task, id: numbering(count) } : result.task;
      count += 1;
      yield { ...result, task, model: result.model ?? model, claim };
    }
    if (count === 0) throw malformed({ file, message: 'The file has no rollouts.', fix: 'Let the eval finish one.' });
    const planned = (num_examples ?? 0) * (rollouts_per_example ?? 0);
    if (count >= planned) return;
    options.onWarning({
      file,
      message: `It has ${formatCount(count)} of the ${plural(planned, 'rollout')} that were planned.`,
    });
  }
  return { format: 'verifiers', columns, read };
}

async function readMetadata({ path, size, location }: BundleFile, options: ReadOptions): Promise<Metadata> {
  if (size > LIMITS.rowCharacters) throw tooLarge({ file: path }, 'It', LIMITS.rowCharacters);
  for await (const { place, values } of readRows(fileSource(path, location), { encoding: options.encoding })) {
    return shaped(metadataSchema, values, place, 'verifiers');
  }
  throw malformed({ file: path, message: 'The file is empty.', fix: 'Import the folder as it was written.' });
}

/** The files of one eval's folder. Null where they hold no rollouts of verifiers. */
export async function verifiersFolder(files: BundleFile[], options: ReadOptions): Promise<ResultFile | null> {
  const [rollouts, another] = files.filter(({ path }) => ROLLOUT_FILE.test(path));
  if (!rollouts) return null;
  if (another) {
    const message = `It holds several evals, such as ${rollouts.path} and ${another.path}.`;
    throw malformed({ message, fix: 'Import the folder of each by itself.' });
  }
  const source = fileSource(rollouts.path, rollouts.location);
  const beside = files.find(({ path }) => path === rollouts.path.replace(/[^/]+$/, METADATA_FILE));
  for await (const { values } of readRows(source, options)) {
    if (isRollout(values)) break;
    if (!beside || !isRollout(values, true)) return null;
    // Another tool's metadata.json may hold anything.
    const metadata = await readMetadata(beside, options).catch((error: unknown) => {
      if (error instanceof HubError) return null;
      throw error;
    });
    return metadata?.model && metadata.num_examples ? verifiersResults(source, options, metadata) : null;
  }
  return verifiersResults(source, options, beside && (await readMetadata(beside, options)));
}
