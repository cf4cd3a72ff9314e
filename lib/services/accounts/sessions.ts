import { db } from '@/lib/infra/db';
import { daysFromNow, newCode } from './codes';

export const SESSION_DAYS = 30;

/** For a user whose password or identity has just been checked. Gives the session's id. */
export async function startSession(userId: string): Promise<string> {
  await db().session.deleteMany({ where: { userId, expiresAt: { lte: new Date() } } });
  const { id } = await db().session.create({ data: { id: newCode(), userId, expiresAt: daysFromNow(SESSION_DAYS) } });
  return id;
}

export async function endSession(id: string): Promise<void> {
  await db().session.deleteMany({ where: { id } });
}
