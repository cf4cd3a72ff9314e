// Checks of servers that the hub does not run itself. Their URLs hold passwords, so no message quotes one whole.
import { Redis } from 'ioredis';
import pg from 'pg';
import { codeOf, messageOf } from '@/lib/core/errors';
import { OLDEST_POSTGRES } from './postgres-program';

const CONNECT_MS = 10_000;

/** Host, port and path. */
function placeOf(setting: string, url: string, form: string, protocols: string[]): string {
  // A URL for a unix socket may have a user and no host.
  const parsed = URL.parse(url) ?? URL.parse(url.replace('@/', '@localhost/'));
  // An unescaped / ? or # in a password moves the rest of it, and the @, out of the credentials.
  if (!parsed || !protocols.includes(parsed.protocol) || (!parsed.username && !parsed.password && url.includes('@'))) {
    throw new Error(`${setting} is not of the form ${form}. Percent-encode any / ? # or @ in the password.`);
  }
  return `${parsed.host || 'localhost'}${parsed.pathname}`;
}

function unreachable(what: string, setting: string, cause: unknown): Error {
  const reason = messageOf(cause) || codeOf(cause);
  return new Error(
    `Cannot use ${what} (${reason}). Start it or correct ${setting}; unset, the hub needs no such server.`,
  );
}

/** Says which server it found. */
export async function checkDatabase(url: string): Promise<string> {
  const form = 'postgresql://USER:PASSWORD@HOST:PORT/DATABASE';
  const place = placeOf('DATABASE_URL', url, form, ['postgresql:', 'postgres:']);
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: CONNECT_MS });
  const { rows } = await client
    .on('error', () => undefined)
    .connect()
    .then(() =>
      client.query<{ major: number; encoding: string }>(
        `SELECT current_setting('server_version_num')::int / 10000 AS major, current_setting('server_encoding') AS encoding`,
      ),
    )
    .catch((error: unknown) => Promise.reject(unreachable(`PostgreSQL at ${place}`, 'DATABASE_URL', error)))
    .finally(() => client.end());
  const { major = 0, encoding } = rows[0] ?? {};
  if (major < OLDEST_POSTGRES) {
    throw new Error(`PostgreSQL at ${place} is version ${major}. The hub needs ${OLDEST_POSTGRES} or later.`);
  }
  if (encoding !== 'UTF8') {
    throw new Error(
      `The database at ${place} is encoded in ${encoding}. Make one with: createdb -E UTF8 -T template0 NAME`,
    );
  }
  return `PostgreSQL ${major} at ${place}`;
}

/** BullMQ needs every key that it wrote. A host that hides these settings gets the benefit of the doubt. */
function evictionWarning(info: string): string | null {
  const policy = /^maxmemory_policy:(\S+)/m.exec(info)?.[1];
  if (!policy || policy === 'noeviction' || /^maxmemory:0\b/m.test(info)) return null;
  return `drops keys when it is full (${policy}), which can stall the queue. Set its maxmemory-policy to noeviction.`;
}

/** Says which server it found. */
export async function checkRedis(url: string, warn?: (text: string) => void): Promise<string> {
  const place = placeOf('REDIS_URL', url, 'redis://:PASSWORD@HOST:PORT', ['redis:', 'rediss:']);
  const timeouts = { connectTimeout: CONNECT_MS, commandTimeout: CONNECT_MS };
  const redis = new Redis(url, { lazyConnect: true, retryStrategy: () => null, ...timeouts });
  // The rejection only says that the connection closed; the event says why.
  let fault: unknown;
  redis.on('error', (error) => (fault ??= error));
  try {
    await redis.connect();
    const warning = evictionWarning(await redis.info());
    if (warning) warn?.(`Redis at ${place} ${warning}`);
    return `Redis at ${place}`;
  } catch (error) {
    throw unreachable(`Redis at ${place}`, 'REDIS_URL', fault ?? error);
  } finally {
    if (redis.status !== 'end') redis.disconnect();
  }
}
