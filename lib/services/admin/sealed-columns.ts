// Every column that stores what `seal` made. One that is missing here becomes unreadable when the secret is rotated.
import type { Prisma, Row } from '@/lib/infra/db';
import { SEED_KEY_BINDING } from '@/lib/infra/secrets';
import { secretBinding } from '../teams/secret-values';
import { webhookBinding } from '../webhooks/signing';

export interface SealedColumn {
  table: Prisma.ModelName;
  column: string;
  /** A JSON column holds its values as fields named `sealedKey`. */
  type: 'text' | 'jsonb';
  /** The table's primary key. Default: id. */
  key?: string[];
  /** What a value of this row may be bound to. */
  bindings(row: never): string[];
}

/** A model's key is bound to its base URL, which stands elsewhere in the same row. */
function baseUrls(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([name, item]: [string, unknown]) =>
    name === 'baseUrl' && typeof item === 'string' ? [item] : baseUrls(item),
  );
}

export const SEALED_COLUMNS: SealedColumn[] = [
  { table: 'Model', column: 'sealedKey', type: 'text', bindings: baseUrls },
  {
    table: 'Secret',
    column: 'sealed',
    type: 'text',
    key: ['namespaceId', 'environment', 'name'],
    bindings: (row: Row.Secret) => [secretBinding(row)],
  },
  { table: 'Webhook', column: 'sealedSecret', type: 'text', bindings: ({ id }: Row.Webhook) => [webhookBinding(id)] },
  { table: 'Run', column: 'credentials', type: 'jsonb', bindings: baseUrls },
  { table: 'Growth', column: 'credentials', type: 'jsonb', bindings: baseUrls },
  { table: 'Audit', column: 'credentials', type: 'jsonb', bindings: baseUrls },
  { table: 'Scan', column: 'reader', type: 'jsonb', bindings: baseUrls },
  // Last, so that a start without the previous secret is refused until the rest is done.
  { table: 'SeedKey', column: 'sealed', type: 'text', bindings: () => [SEED_KEY_BINDING] },
];
