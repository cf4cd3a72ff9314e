// A run's transcripts as training data, one task's in memory at a time. Reviews and quarantines count as they stand now.
import { Readable } from 'node:stream';
import type { RunExamplesQuery } from '@/lib/core/api/datasets';
import type { Caller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { isJsonObject, parseJson, stringifyJson, type Json } from '@/lib/core/json';
import { reaches } from '@/lib/core/outcome';
import { withPicturesNamed } from '@/lib/core/picture';
import { setupSchema } from '@/lib/core/setup';
import type { Message } from '@/lib/core/transcript';
import { TRANSCRIPT_ROWS, type Transcript } from '@/lib/formats/training/transcript-rows';
import { db } from '@/lib/infra/db';
import { quarantinedPositions } from '../audits/marks';
import { refuseIfAllExpired, refuseIfExpired, requireWhole, unexpiredEvents } from '../expiry/readers';
import { chatMessage } from '../hacks/chat';
import type { Download } from '../registry/files';
import { loadVersion } from '../registry/resolve';
import type { FoundRun } from '../runs/find';
import { findRunWithTranscripts } from '../runs/withheld';
import { offeredTools } from './tools';

const PAGE_TASKS = 200;

const NOTHING = {
  sft: 'No passing transcript of this run is left to export.',
  dpo: 'No task of this run has both a passing and a failing transcript. Pairs need several trials.',
};

interface Trial {
  id: string;
  reward: number;
  passed: boolean;
  firstEvent: number;
}

async function* tasksOf(run: FoundRun, query: RunExamplesQuery): AsyncGenerator<{ key: string; trials: Trial[] }> {
  const quarantined = await quarantinedPositions(run.versionId, run.split);
  for (let after: number | undefined = -1; after !== undefined;) {
    const page: { key: string; position: number; trials: Trial[] }[] = await db().$queryRaw`
      SELECT t.key, page.* FROM (
        SELECT r.position, json_agg(json_build_object('id', r.id, 'reward', r.reward, 'passed', r.passed,
          'firstEvent', r."firstEvent") ORDER BY r.trial) AS trials
        FROM "Rollout" r LEFT JOIN "ReviewCase" c ON c.id = coalesce(r."workId", r.id)
        WHERE r."runId" = ${run.id} AND r.position > ${after} AND r.status = 'scored'
          AND (NOT ${query.skipExpired} OR r."expiredAt" IS NULL)
          AND (${query.withHacks} OR c.status IS DISTINCT FROM 'confirmed')
        GROUP BY r.position ORDER BY r.position LIMIT ${PAGE_TASKS}) page
      JOIN "VersionTask" t ON t."versionId" = ${run.versionId} AND t.split = ${run.split} AND t.position = page.position
      ORDER BY page.position`;
    yield* page.filter(({ position }) => query.withQuarantined || !quarantined.has(position));
    after = page[PAGE_TASKS - 1]?.position;
  }
}

/** Chat templates take an object, and would quote a text a second time. One that is no object stays as it was written. */
function argumentsOf(text: string): Json {
  try {
    const value = parseJson(text.trim() || '{}');
    return isJsonObject(value) ? value : text;
  } catch {
    return text;
  }
}

function templateMessage(message: Message, inText: boolean): object {
  const chat = chatMessage({ ...message, content: withPicturesNamed(message) }, inText);
  if (message.role === 'tool') return { ...chat, name: message.name };
  if (chat.role !== 'assistant' || !chat.tool_calls) return chat;
  const calls = chat.tool_calls.map((call) => ({
    ...call,
    function: { name: call.function.name, arguments: argumentsOf(call.function.arguments) },
  }));
  return { ...chat, tool_calls: calls };
}

/** Null where the agent said nothing that was kept, as in results imported without transcripts. */
async function transcriptOf({ id, reward, firstEvent }: Trial, inText: boolean): Promise<Transcript | null> {
  const said = (await unexpiredEvents(id, firstEvent)).filter((event) => event.type === 'message');
  const own = said.map(({ message, given }) => message.role === 'assistant' && !given);
  const first = own.indexOf(true);
  if (first < 1) return null;
  const messages = said.map(({ message }) => templateMessage(message, inText));
  return { id, reward, prompt: messages.slice(0, first), completion: messages.slice(first, own.lastIndexOf(true) + 1) };
}

async function* linesOf(caller: Caller, run: FoundRun, query: RunExamplesQuery): AsyncGenerator<Buffer, void> {
  const { kind, minReward, perTask = Infinity } = query;
  const version = await loadVersion(run.versionId);
  const inText = setupSchema.parse(run.setup).toolProtocol === 'text';
  const passes = ({ reward, passed }: Trial): boolean =>
    minReward === undefined ? passed : reaches(reward, minReward);
  const loads = (trials: Trial[], sign: number): (() => Promise<Transcript | null>)[] =>
    trials.sort((a, b) => sign * (a.reward - b.reward)).map((trial) => () => transcriptOf(trial, inText));

  for await (const { key, trials } of tasksOf(run, query)) {
    const failing = trials.filter((trial) => !passes(trial));
    let taken = 0;
    for await (const row of TRANSCRIPT_ROWS[kind]({
      passed: loads(trials.filter(passes), -1),
      failed: loads(failing, 1),
    })) {
      const specs = await offeredTools(caller, version, { id: key, split: run.split });
      const tools = specs.length > 0 ? specs.map((spec) => ({ type: 'function', function: spec })) : undefined;
      yield Buffer.from(`${stringifyJson({ ...row, tools, task_id: key })}\n`);
      if (++taken >= perTask) break;
    }
  }
}

export async function downloadExamples(caller: Caller, id: string, query: RunExamplesQuery): Promise<Download> {
  const run = await findRunWithTranscripts(caller, id);
  if (run.origin === 'exploit' && !query.withHacks) {
    const message = 'This run is an exploit search, so what passed in it was told to cheat.';
    throw HubError.of('invalid_state', [{ message, fix: 'Ask for it with its hacks, or use `envhub hacks export`.' }]);
  }
  await refuseIfAllExpired(run);
  requireWhole(run.expiredTranscripts, query.skipExpired);
  const lines = linesOf(caller, run, query);
  // Read before the reply starts, so that a refusal has its status and an empty file is never taken for data.
  const first = await lines.next();
  if (first.done) {
    refuseIfExpired(run);
    throw new HubError('invalid_state', NOTHING[query.kind]);
  }
  async function* all(head: Buffer): AsyncGenerator<Buffer> {
    yield head;
    yield* lines;
  }
  const name = `${run.version.environment.name}-${run.id}-${query.kind}.jsonl`;
  return { name, size: null, content: Readable.from(all(first.value), { objectMode: false }) };
}
