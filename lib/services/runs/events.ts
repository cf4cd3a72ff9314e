import { eventSchema, type TranscriptEvent } from '@/lib/core/transcript';
import { db } from '@/lib/infra/db';

export async function storedEvents(rolloutId: string, fromSeq = 0): Promise<TranscriptEvent[]> {
  const rows = await db().event.findMany({ where: { rolloutId, seq: { gte: fromSeq } }, orderBy: { seq: 'asc' } });
  return rows.map(({ data }) => eventSchema.parse(JSON.parse(data)));
}
