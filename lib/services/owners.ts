import { HubError } from '@/lib/core/errors';
import { nameSchema } from '@/lib/core/names';
import { db } from '@/lib/infra/db';

export interface Owner {
  name: string;
  kind: 'user' | 'team';
}

/** Takes no caller: that a name is taken is public, as signing up shows. */
export async function getOwner(asked: string): Promise<Owner> {
  const name = nameSchema.safeParse(asked.toLowerCase()).data;
  const owner = name && (await db().namespace.findUnique({ where: { name }, select: { name: true, kind: true } }));
  if (!owner) throw new HubError('not_found', 'There is no user or team of that name.');
  return owner;
}
