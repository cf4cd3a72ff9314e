// A slow operation can tell how far it is. Asked with `Accept: PROGRESS_TYPE`, it answers with one JSON value a line:
// any number of {"progress"}, then {"reply"} or {"error"}. A refusal that comes before any progress has its usual status.
import { z } from 'zod';
import { errorIn, HubError } from '../errors';
import { plural } from '../format';
import { isJsonObject, tryExactJson } from '../json';

export const PROGRESS_TYPE = 'application/vnd.envhub.progress+jsonl';

export const progressSchema = z.object({
  stage: z.enum(['uploading', 'downloading', 'waiting', 'checking', 'storing']),
  fraction: z.number().nullable().describe('Of this stage, 0 to 1. Null where its size is not known.'),
  tasks: z.int().describe('Read so far.'),
});
export type Progress = z.infer<typeof progressSchema>;
export type OnProgress = (progress: Progress) => void;

export function progressText({ stage, tasks }: Progress): string {
  const count = plural(tasks, 'task');
  return {
    uploading: 'Uploading',
    downloading: tasks > 0 ? `Downloading: ${count}` : 'Downloading',
    waiting: 'Waiting for a turn',
    checking: `Checking: ${count}`,
    storing: `Storing ${count}`,
  }[stage];
}

async function* linesOf({ body }: Response): AsyncGenerator<string> {
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  const next = (): Promise<ReadableStreamReadResult<string> | undefined> =>
    Promise.resolve(reader?.read()).catch(() => undefined);
  for (let part = await next(); part && !part.done; part = await next()) {
    const [first = '', ...others] = part.value.split('\n');
    const lines = [rest + first, ...others];
    rest = lines.pop() ?? '';
    yield* lines;
  }
}

/** The reply at the end of a stream of progress. What a later hub may add to it is passed over. Throws the hub's HubError. */
export async function followProgress(response: Response, onProgress?: OnProgress): Promise<unknown> {
  for await (const text of linesOf(response)) {
    const line = tryExactJson(text);
    if (!isJsonObject(line)) continue;
    if ('reply' in line) return line.reply;
    const [error, progress] = [errorIn(line), progressSchema.safeParse(line.progress).data];
    if (error) throw error;
    if (progress) onProgress?.(progress);
  }
  throw new HubError('unavailable', 'The connection to the hub broke before it answered. It is safe to try again.');
}
