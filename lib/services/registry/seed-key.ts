// The key behind generated hidden splits. It is stored, since deriving it afresh from a rotated secret would change
// their tasks, and with them every digest.
import { createHash } from 'node:crypto';
import { config } from '@/lib/infra/config';
import { db } from '@/lib/infra/db';
import { derivedKey, seal, SEED_KEY_BINDING, unseal } from '@/lib/infra/secrets';

async function storedKey(): Promise<Buffer | null> {
  for (const { sealed } of await db().seedKey.findMany({ orderBy: { createdAt: 'asc' } })) {
    const stored = unseal(sealed, SEED_KEY_BINDING);
    if (stored) return Buffer.from(stored, 'hex');
  }
  return null;
}

/** Whatever was generated before the key was stored came from the secret that is on its way out. */
function unstoredKey(): Buffer {
  return derivedKey('hidden-seeds', config().ENVHUB_PREVIOUS_SECRET);
}

export async function seedKey(): Promise<Buffer> {
  return (await storedKey()) ?? unstoredKey();
}

/** It is stored for good, so never call this under a previous secret that may yet prove to be mistyped. */
export async function keepSeedKey(): Promise<void> {
  if (await storedKey()) return;
  const key = unstoredKey();
  const [id, sealed] = [createHash('sha256').update(key).digest('hex'), seal(key.toString('hex'), SEED_KEY_BINDING)];
  await db().seedKey.upsert({ where: { id }, create: { id, sealed }, update: { sealed } });
}
