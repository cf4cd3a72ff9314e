// Keys derived from the hub's one secret, and encryption of what users entrust to it. During a rotation the hub writes
// with ENVHUB_SECRET alone, and also reads what the previous or the next secret made.
import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import { config, type Config } from './config';

const CIPHER = 'aes-256-gcm';
export const SEAL_PREFIX = 'v1.';
export const SEED_KEY_BINDING = 'seed key';

export type HubKeys = Pick<Config, 'ENVHUB_SECRET' | 'ENVHUB_PREVIOUS_SECRET' | 'ENVHUB_NEXT_SECRET'>;

type Purpose = 'sessions' | 'provider-keys' | 'worker-calls' | 'hidden-seeds';

const derived = new Map<string, Buffer>();

export function derivedKey(purpose: Purpose, secret = config().ENVHUB_SECRET): Buffer {
  const name = `${purpose} ${secret}`;
  const key = derived.get(name) ?? Buffer.from(hkdfSync('sha256', secret, 'envhub', purpose, 32));
  derived.set(name, key);
  return key;
}

/** The current key first. */
export function acceptedKeys(purpose: Purpose, keys: HubKeys = config()): Buffer[] {
  const { ENVHUB_SECRET, ENVHUB_PREVIOUS_SECRET, ENVHUB_NEXT_SECRET } = keys;
  const secrets = [ENVHUB_SECRET, ENVHUB_PREVIOUS_SECRET, ENVHUB_NEXT_SECRET];
  return secrets.flatMap((secret) => (secret ? derivedKey(purpose, secret) : []));
}

/**
 * The result opens only with the same `boundTo`, so a key sealed for one base URL cannot be sent to another. A column
 * that stores one belongs in services/admin/sealed-columns.
 */
export function seal(secret: string, boundTo: string): string {
  const nonce = randomBytes(12);
  const cipher = createCipheriv(CIPHER, derivedKey('provider-keys'), nonce).setAAD(Buffer.from(boundTo));
  const body = Buffer.concat([cipher.update(secret, 'utf8'), cipher.final()]);
  return SEAL_PREFIX + Buffer.concat([nonce, cipher.getAuthTag(), body]).toString('base64url');
}

/** Null when it was sealed for something else, or under a secret that the hub does not have. */
export function openSealed(
  sealed: string,
  boundTo: string,
  keys: HubKeys = config(),
): { secret: string; current: boolean } | null {
  const bytes = Buffer.from(sealed.slice(SEAL_PREFIX.length), 'base64url');
  for (const [index, key] of acceptedKeys('provider-keys', keys).entries()) {
    try {
      const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, 12), { authTagLength: 16 });
      decipher.setAAD(Buffer.from(boundTo)).setAuthTag(bytes.subarray(12, 28));
      const secret = Buffer.concat([decipher.update(bytes.subarray(28)), decipher.final()]).toString('utf8');
      return { secret, current: index === 0 };
    } catch {
      // The next key may fit.
    }
  }
  return null;
}

export function unseal(sealed: string, boundTo: string): string | null {
  return openSealed(sealed, boundTo)?.secret ?? null;
}
