// Under a mistyped secret, a process would seal new keys that no other can open. So a secret is checked before it is used.
import { codeOf, ERROR_STATUS } from '@/lib/core/errors';
import type { Config } from '@/lib/infra/config';
import { derivedKey, openSealed, SEED_KEY_BINDING, type HubKeys } from '@/lib/infra/secrets';
import { workerAuthorization } from '@/lib/infra/worker-calls';
import { LIVE_WORKER_URLS } from '@/lib/infra/worker-urls';
import { withClient } from './backup/tables';

const PATIENCE_MS = 4000;
const NO_SUCH_TABLE = '42P01';

/** Every hub stores its seed key at its first start. `source` is where the secret came from. */
export async function requireOwnSecret(url: string, keys: HubKeys, source: string): Promise<void> {
  const { rows } = await withClient(url, (client) =>
    client.query<{ sealed: string }>('SELECT sealed FROM "SeedKey"'),
  ).catch((error: unknown) => {
    if (codeOf(error) === NO_SUCH_TABLE) return { rows: [] };
    throw error;
  });
  if (rows.length === 0 || rows.some(({ sealed }) => openSealed(sealed, SEED_KEY_BINDING, keys))) return;
  const wrong = keys.ENVHUB_PREVIOUS_SECRET
    ? `Neither ${source} nor ENVHUB_PREVIOUS_SECRET opens this hub's saved keys.`
    : `${source} does not open this hub's saved keys.`;
  throw new Error(
    `${wrong} Give the hub its own secret as ENVHUB_SECRET, or as ENVHUB_PREVIOUS_SECRET until \`envhub rotate-key\` has finished. ` +
      'If that secret is lost, `envhub rotate-key --force` goes on without them.',
  );
}

/** A worker that cannot be reached from here gets the benefit of the doubt. */
export async function requireKnownToWorkers(
  url: string,
  { ENVHUB_SECRET, ENVHUB_LEASE_SECONDS }: Config,
): Promise<void> {
  const { rows } = await withClient(url, (client) =>
    client.query<{ url: string }>(LIVE_WORKER_URLS, [ENVHUB_LEASE_SECONDS]),
  );
  const headers = { authorization: workerAuthorization(derivedKey('worker-calls', ENVHUB_SECRET)) };
  async function ask(worker: string): Promise<void> {
    const reply = await fetch(worker, { method: 'HEAD', headers, signal: AbortSignal.timeout(PATIENCE_MS) }).catch(
      () => null,
    );
    if (reply?.status !== ERROR_STATUS.forbidden) return;
    throw new Error(
      `The worker at ${worker} does not know this ENVHUB_SECRET, so nothing was changed. Correct it, or first restart every process with it.`,
    );
  }
  await Promise.all(rows.map((row) => ask(row.url)));
}
