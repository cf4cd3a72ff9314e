// What readers of events say where some are gone, so that an expired transcript never passes for an empty one, and a
// part of a run's transcripts never for all of them.
import { HubError } from '@/lib/core/errors';
import { expiredText, expiryText } from '@/lib/core/run-text';
import type { TranscriptEvent } from '@/lib/core/transcript';
import { db, type Row } from '@/lib/infra/db';
import { storedEvents } from '../runs/events';

export function requireUnexpired(expiredAt: Date | string | null | undefined): void {
  if (expiredAt) throw new HubError('transcript_expired', expiryText(new Date(expiredAt).toISOString()));
}

/** For a reader that has found nothing in the run. */
export function refuseIfExpired({ expiredTranscripts }: Pick<Row.Run, 'expiredTranscripts'>): void {
  if (expiredTranscripts === 0) return;
  throw new HubError('transcript_expired', "This run's transcripts have expired. Its scores are kept.");
}

export async function refuseIfAllExpired(run: Pick<Row.Run, 'id' | 'expiredTranscripts'>): Promise<void> {
  if (run.expiredTranscripts === 0) return;
  const kept = await db().rollout.findFirst({ where: { runId: run.id, eventCount: { gt: 0 } }, select: { id: true } });
  if (!kept) refuseIfExpired(run);
}

/** For an export whose lines have no place to say that others are missing. */
export function requireWhole(expired: number, skipExpired: boolean): void {
  if (expired === 0 || skipExpired) return;
  const message = `${expiredText(expired)}, though the scores are kept.`;
  const fix = 'To export what is left, ask with skipExpired (--skip-expired).';
  throw HubError.of('transcript_expired', [{ message, fix }]);
}

/** For a long export, which expiry may overtake: it then breaks off. */
export async function unexpiredEvents(id: string, firstEvent: number): Promise<TranscriptEvent[]> {
  const events = await storedEvents(id, firstEvent);
  if (events.length > 0) return events;
  requireUnexpired((await db().rollout.findUnique({ where: { id }, select: { expiredAt: true } }))?.expiredAt);
  return [];
}
