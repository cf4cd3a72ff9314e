// Calls from the web process to a worker's internal port. Only a process that has the hub's secret can make one.
import { timingSafeEqual } from 'node:crypto';
import { z } from 'zod';
import { taskSchema } from '@/lib/core/task';
import { derivedKey } from './secrets';

export const scoreCallSchema = z.object({ versionId: z.string(), task: taskSchema, reply: z.string() });
export type ScoreCall = z.infer<typeof scoreCallSchema>;

export function workerAuthorization(): string {
  return `Bearer ${derivedKey('worker-calls').toString('base64url')}`;
}

export function isFromHub(authorization = ''): boolean {
  const [given, expected] = [Buffer.from(authorization), Buffer.from(workerAuthorization())];
  return given.length === expected.length && timingSafeEqual(given, expected);
}
