// One attempt at an audit, from claim to ending. Only the engine's report is ever a verdict.
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AuditReport } from '@/lib/core/audit';
import { RolloutError, RunPause } from '@/lib/core/outcome';
import { forParty, type Sandboxes } from '@/lib/core/sandbox';
import { excerpt, storableText } from '@/lib/core/text';
import { audit, type SplitTask } from '@/lib/engine/audit';
import { config } from '@/lib/infra/config';
import { Prisma } from '@/lib/infra/db';
import { log } from '@/lib/infra/log';
import { hacksOf, withRetirements } from '../hacks/controls';
import { loadDefinition } from '../registry/definition';
import { loadVersion, type ResolvedVersion } from '../registry/resolve';
import { readTasks } from '../registry/tasks';
import { MAX_LOSSES } from '../work/row-lease';
import { openJudges } from './judges';
import { readinessOf } from './obstacles';
import { ended } from './queueing';
import type { Recorder } from './recorder';

const HOURS = 6;
const WAIT_MS = 1000;
const TASKS_PER_PAGE = 2000;
/** While other work goes on, an audit in the background rests this many times as long as it works. */
const REST = { ratio: 4, afterMs: 50, longestMs: 10_000 };

export interface Host {
  sandboxes: Sandboxes;
  stopping: AbortSignal;
  /** Whether runs, or audits that someone waits for, are under way. */
  busy(): boolean;
}

export async function* tasksOf(version: ResolvedVersion, signal: AbortSignal): AsyncGenerator<SplitTask> {
  for (const split of version.splits) {
    let cursor: string | undefined;
    do {
      signal.throwIfAborted();
      const page = await readTasks({ version, split }, { cursor, limit: TASKS_PER_PAGE });
      for (const { id, prompt, answer, metadata } of page.tasks) {
        yield { split: split.name, task: { id, prompt, answer, metadata } };
      }
      cursor = page.nextCursor ?? undefined;
    } while (cursor);
  }
}

function pacer(recorder: Recorder, host: Host, signal: AbortSignal): () => Promise<void> {
  let since = performance.now();
  return async () => {
    const worked = performance.now() - since;
    if (worked < REST.afterMs) return;
    const until = performance.now() + Math.min(worked * REST.ratio, REST.longestMs);
    while (recorder.background && host.busy() && performance.now() < until) await sleep(100, undefined, { signal });
    since = performance.now();
  };
}

/** Null when it has to wait, with the reason on the recorder. */
async function play(
  recorder: Recorder,
  host: Host,
  signal: AbortSignal,
): Promise<{ report: AuditReport; obstructed: boolean } | null> {
  const row = recorder.audit;
  const [version, definition] = await Promise.all([loadVersion(row.versionId), loadDefinition(row.versionId)]);
  recorder.waiting = row.waiting;
  const readiness = await readinessOf(version, definition, host.sandboxes);
  recorder.waiting = readiness.type === 'waiting' ? readiness.message : null;
  if (readiness.type === 'waiting') return null;

  const judge = await openJudges(row, version.manifest.scoring, {
    signal,
    onCall: (call) => recorder.bill(call),
    onWait: (reason) => (recorder.waiting = reason && 'Waiting to call the judge again.'),
  });
  // As a party of its own, it takes no more than an even share of the sandboxes from any run.
  const sandboxes = forParty(host.sandboxes, `audit-${row.id}`);
  const rest = pacer(recorder, host, signal);
  const report = await audit({
    definition,
    sandboxes,
    signal,
    judge,
    secrets: readiness.type === 'ready' ? readiness.secrets : {},
    obstacle: readiness.type === 'obstacle' ? readiness.message : undefined,
    tasks: tasksOf(version, signal),
    hacks: await hacksOf(version.environment.id),
    sample: row.sample ?? undefined,
    concurrency: row.background ? 1 : judge ? 4 : 2,
    onProgress: (progress) => (recorder.progress = { ...progress, check: storableText(progress.check) }),
    onCell: (cell) => recorder.add(cell).then(rest),
  });
  signal.throwIfAborted();
  return { report: await withRetirements(report, version.environment.id), obstructed: readiness.type === 'obstacle' };
}

function requeued(waitMs: number): Prisma.AuditUpdateManyMutationInput {
  return { status: 'queued', notBefore: new Date(Date.now() + waitMs), progress: Prisma.DbNull, startedAt: null };
}

function afterFault({ audit: { id, losses } }: Recorder, error: unknown): Prisma.AuditUpdateManyMutationInput {
  const known = error instanceof RolloutError || error instanceof RunPause;
  if (!known) log().error({ err: error, auditId: id }, 'An audit failed');
  const message = known
    ? storableText(excerpt(error.message, 2000))
    : "The hub failed. The cause is in the worker's log.";
  // A judge has had its retries, and another attempt would be paid for again.
  const judgesFault = error instanceof RunPause || (error instanceof RolloutError && error.kind === 'provider');
  if (judgesFault || losses >= MAX_LOSSES) return { ...ended('failed'), error: message };
  const waitMs = config().ENVHUB_MODEL_BACKOFF_MS * 4 ** losses;
  return { ...requeued(waitMs), losses: losses + 1, waiting: 'The hub failed, and will try again.' };
}

export async function runAudit(recorder: Recorder, host: Host): Promise<void> {
  const over = new AbortController();
  setMaxListeners(0, over.signal);
  const stop = (): void => over.abort();
  const timer = setTimeout(stop, HOURS * 3_600_000);
  for (const signal of [host.stopping, recorder.signal]) signal.addEventListener('abort', stop);
  try {
    host.stopping.throwIfAborted();
    const played = await play(recorder, host, over.signal);
    await (played ? recorder.complete(played.report, played.obstructed) : recorder.end(requeued(WAIT_MS)));
  } catch (error) {
    if (host.stopping.aborted || recorder.signal.aborted) await recorder.end(requeued(0));
    else if (over.signal.aborted) await recorder.end({ ...ended('failed'), error: `It took over ${HOURS} hours.` });
    else await recorder.end(afterFault(recorder, error));
  } finally {
    clearTimeout(timer);
    host.stopping.removeEventListener('abort', stop);
  }
}
