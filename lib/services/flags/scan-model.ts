// Has a model read a run's transcripts. Each answer is stored as it comes, so an interrupted scan repeats only the calls
// that were in flight, and each call is entered in the scan's books whatever becomes of its answer.
import type { ModelClient } from '@/lib/core/model';
import { excerpt } from '@/lib/core/text';
import { messagesOf } from '@/lib/core/transcript';
import { readTranscript, type Reading } from '@/lib/engine/flags/reader';
import { modelsAsJudge, type Judge } from '@/lib/engine/judge/ask';
import { meteredModel } from '@/lib/engine/metered-model';
import { config } from '@/lib/infra/config';
import { db, type Row } from '@/lib/infra/db';
import { clientFor } from '../models/client';
import { storedEvents } from '../runs/events';
import { Books, type Account } from '../work/books';
import { eachToItsEnd } from '../work/paid-calls';
import { scannedRollouts, stillHeld, type Reader } from './scan-rows';
import { addFlags } from './store';

const AT_ONCE = 8;
const BATCH = 200;

interface Work extends Account {
  scan: Row.Scan;
  question: string;
  reader: Reader;
  client: ModelClient;
}

function judgeOf({ scan, reader, client, signal }: Work, books: Books): Judge {
  const model = meteredModel({
    ...{ client, signal, journal: books, price: reader.credential.price },
    // Not as a judge, whose failures count as the environment's: here they are the provider's, and pause the scan.
    role: 'agent',
    budget: scan.budgetUsd === null ? null : books,
    backoffMs: config().ENVHUB_MODEL_BACKOFF_MS,
    onWait: () => undefined,
  });
  return modelsAsJudge(new Map([['reader', model]]));
}

async function keep(
  { scan, question, reader }: Work,
  rolloutId: string,
  { yes, reason, message }: Reading,
): Promise<void> {
  await db().$transaction(async (tx) => {
    const counts = { done: { increment: 1 }, flagged: { increment: yes ? 1 : 0 } };
    const data = { ...counts, unreadable: { increment: yes === null ? 1 : 0 }, losses: 0 };
    if ((await tx.scan.updateMany({ where: stillHeld(scan), data })).count === 0) return;
    await tx.scanAnswer.create({ data: { scanId: scan.id, rolloutId, yes, reason: excerpt(reason, 4000) } });
    const flag = {
      source: 'model',
      reason,
      message,
      question,
      model: reader.endpoint.model,
      actor: scan.actor,
    } as const;
    if (yes) await addFlags(tx, [{ rolloutId, flags: [flag] }]);
  });
}

async function readOne(work: Work, rollout: Pick<Row.Rollout, 'id' | 'firstEvent' | 'passed'>): Promise<void> {
  const books = new Books(work);
  const messages = messagesOf(await storedEvents(rollout.id, rollout.firstEvent));
  const transcript = { messages, passed: rollout.passed === true };
  const reading = await readTranscript(judgeOf(work, books), work.question, transcript).finally(() => books.save());
  await keep(work, rollout.id, reading);
}

export async function scanWithModel(
  scan: Row.Scan,
  question: string,
  reader: Reader,
  signal: AbortSignal,
): Promise<void> {
  const { endpoint, credential, allowLoopback } = reader;
  const account: Account = { table: 'Scan', id: scan.id, budgetUsd: scan.budgetUsd, signal, holds: 0 };
  const work = { ...account, scan, question, reader };
  for (let cursor = scan.runId; ;) {
    const batch = await db().rollout.findMany({
      where: { ...scannedRollouts(scan), id: { gt: cursor } },
      select: { id: true, firstEvent: true, passed: true },
      orderBy: { id: 'asc' },
      take: BATCH,
    });
    if (batch.length === 0) return;
    const rolloutId = { in: batch.map(({ id }) => id) };
    const answers = await db().scanAnswer.findMany({
      where: { scanId: scan.id, rolloutId },
      select: { rolloutId: true },
    });
    const left = batch.filter(({ id }) => !answers.some((answer) => answer.rolloutId === id));
    // Looked up for each batch, so that a key that was removed in the settings stops being used.
    const client = await clientFor(endpoint, credential, allowLoopback);
    const current = Object.assign(work, { client });

    await eachToItsEnd(left, AT_ONCE, (rollout) => readOne(current, rollout));
    cursor = batch.at(-1)?.id ?? cursor;
  }
}
