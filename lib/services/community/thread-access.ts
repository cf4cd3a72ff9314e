// Who sees a thread, and who may write in it. A thread is never more visible than its environment or its task.
import type { Caller, PersonCaller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { plural } from '@/lib/core/format';
import { formatRef } from '@/lib/core/names';
import { storableText } from '@/lib/core/text';
import { db, type Db, type Prisma } from '@/lib/infra/db';
import { limit } from '@/lib/infra/rate-limit';
import { isPerson, maintains, seesTasks, visibleEnvironments } from '../access';
import { storedSplits, WITH_OWNER, type OwnedEnvironment } from '../registry/resolve';
import { recordActivity } from '../teams/activity';

const WRITE_LIMITS = [
  { most: 20, seconds: 60, period: 'a minute' },
  { most: 200, seconds: 3600, period: 'an hour' },
];

const WITH_AUTHOR = { author: { select: WITH_OWNER } } as const;
export const THREAD_COLUMNS = {
  ...WITH_AUTHOR,
  _count: { select: { comments: { where: { deletedBy: null } } } },
} as const;

export type ThreadRow = Prisma.ThreadGetPayload<{ include: typeof THREAD_COLUMNS }>;

/** An environment, with the splits that its latest version hides. */
export interface Forum {
  environment: OwnedEnvironment;
  hiddenSplits: string[];
}

export interface FoundThread extends Forum {
  thread: ThreadRow;
}

export async function forumOf(environment: OwnedEnvironment): Promise<Forum> {
  const latest = await db().version.findFirst({
    where: { latestOf: { id: environment.id } },
    select: { splits: true },
  });
  const splits = latest ? storedSplits(latest.splits) : [];
  return { environment, hiddenSplits: splits.filter(({ hidden }) => hidden).map(({ name }) => name) };
}

/** Its split was hidden when it was opened, or has been hidden since. */
export function isHidden({ thread, hiddenSplits }: FoundThread): boolean {
  return thread.hidden || (thread.split !== null && hiddenSplits.includes(thread.split));
}

export function visibleThreads(caller: Caller, { environment, hiddenSplits }: Forum): Prisma.ThreadWhereInput {
  const environmentId = environment.id;
  if (seesTasks(caller, environment, { hidden: true })) return { environmentId };
  return { environmentId, hidden: false, OR: [{ split: null }, { split: { notIn: hiddenSplits } }] };
}

/** `missing` is the message for one that does not exist and for one that the caller may not see, alike. */
export async function findThread(
  caller: Caller,
  id: string,
  missing = 'There is no such thread.',
): Promise<FoundThread> {
  const row = await db().thread.findFirst({
    where: { id: storableText(id), environment: visibleEnvironments(caller) },
    include: { ...THREAD_COLUMNS, environment: { include: WITH_OWNER } },
  });
  const found = row && { ...(await forumOf(row.environment)), thread: row };
  if (found && seesTasks(caller, found.environment, { hidden: isHidden(found) })) return found;
  throw new HubError('not_found', `${missing} It may have been deleted, or you may have to sign in.`);
}

export function moderates(caller: Caller, { environment }: Forum): boolean {
  return isPerson(caller) && maintains(caller, environment.namespaceId);
}

export function wrote(caller: Caller, { authorId }: { authorId: string }): boolean {
  return isPerson(caller) && caller.userId === authorId;
}

export function mayWrite(caller: Caller, found: FoundThread): boolean {
  return isPerson(caller) && (!found.thread.locked || moderates(caller, found));
}

export function requireWriter(caller: Caller, found: FoundThread): void {
  if (!mayWrite(caller, found)) throw new HubError('forbidden', 'This thread is locked. Only maintainers write in it.');
}

/** Counts a new thread, a comment or an edit against the user's limits. */
export async function countWrite({ userId }: PersonCaller): Promise<void> {
  for (const { most, seconds, period } of WRITE_LIMITS) {
    const wait = await limit(`comments-${seconds}`, { most, seconds }).take(userId);
    if (wait === 0) continue;
    const message = `You can write ${most} comments ${period}. Try again in ${plural(wait, 'second')}.`;
    throw new HubError('rate_limited', message).after(wait);
  }
}

/** Readers of a team see its log, so a thread on a hidden task leaves no title or address there. */
export function recordModeration(client: Db, caller: Caller, found: FoundThread, what: string): Promise<void> {
  const { environment, thread } = found;
  const subject = formatRef({ owner: environment.namespace.name, name: environment.name });
  return recordActivity(client, caller, {
    namespaceId: environment.namespaceId,
    action: 'thread.moderated',
    subject,
    detail: `(${what})`,
    path: `/${subject}/discussions${isHidden(found) ? '' : `/${thread.id}`}`,
  });
}
