import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startPostgres } from '@/lib/launcher/postgres';
import { randomSecret } from '@/lib/launcher/secrets';

export async function startThrowawayPostgres() {
  const parent = mkdtempSync(join(tmpdir(), 'envhub-postgres-'));
  const { url, stop } = await startPostgres({
    folder: join(parent, 'postgres'),
    password: randomSecret(),
    throwaway: true,
    variables: process.env,
    say: console.error,
  });
  return { url, stop: () => stop().finally(() => rmSync(parent, { recursive: true, force: true })) };
}
