// Secrets are made once and kept: stored provider keys and sessions depend on them, so none is ever replaced.
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';

const secretsSchema = z.object({ secret: z.string().min(32), databasePassword: z.string().min(1) });
export type Secrets = z.infer<typeof secretsSchema>;

export function randomSecret(): string {
  return randomBytes(32).toString('hex');
}

/** The caller holds the data folder's lock. */
export function keptSecrets(dataDir: string): Secrets {
  const file = join(dataDir, 'secrets.json');
  if (!existsSync(file)) {
    if (existsSync(join(dataDir, 'postgres/data'))) {
      throw new Error(
        `${file} is missing, and the database beside it cannot be opened without it. Restore it from a backup.`,
      );
    }
    const secrets: Secrets = { secret: randomSecret(), databasePassword: randomSecret() };
    writeFileSync(`${file}.new`, `${JSON.stringify(secrets, null, 2)}\n`, { mode: 0o600, flush: true });
    renameSync(`${file}.new`, file);
  }
  const text = readFileSync(file, 'utf8');
  try {
    return secretsSchema.parse(JSON.parse(text));
  } catch {
    // The parser's own message would quote the file.
    throw new Error(`${file} is damaged. Restore it from a backup.`);
  }
}
