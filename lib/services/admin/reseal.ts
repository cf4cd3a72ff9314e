// Seals every stored value again under the current secret. Each row changes alone and only if nobody else has changed
// it, so this can run beside a hub at work, and be stopped and repeated. It is for the operator, and checks no caller.
import { allOpened, type Resealed } from '@/lib/core/rotation';
import { db, Prisma } from '@/lib/infra/db';
import { openSealed, seal } from '@/lib/infra/secrets';
import { keepSeedKey } from '../registry/seed-key';
import { SEALED_COLUMNS, type SealedColumn } from './sealed-columns';

const BATCH = 200;
const PASSES = 10;
/** In the column as PostgreSQL prints it. */
const VALUES = { text: /^.+$/gs, jsonb: /(?<="sealedKey": ")[^"]+/g };

interface Found {
  key: string[];
  stored: string;
  row: never;
}

function sqlOf({ table, column, key = ['id'] }: SealedColumn): Record<'table' | 'column' | 'key', Prisma.Sql> {
  const quoted = (...names: string[]): Prisma.Sql => Prisma.raw(names.map((name) => `"${name}"`).join(', '));
  return { table: quoted(table), column: quoted(column), key: quoted(...key) };
}

async function* sealedRows(sealed: SealedColumn): AsyncGenerator<Found> {
  const { table, column, key } = sqlOf(sealed);
  for (let after = Prisma.empty; ;) {
    const rows = await db().$queryRaw<Found[]>`
      SELECT ARRAY[${key}] AS key, ${column}::text AS stored, to_jsonb(t) AS row FROM ${table} t
      WHERE ${column}::text LIKE '%v1.%' ${after} ORDER BY ${key} LIMIT ${BATCH}`;
    yield* rows;
    const last = rows[BATCH - 1];
    if (!last) return;
    after = Prisma.sql`AND (${key}) > (${Prisma.join(last.key)})`;
  }
}

/** Null where none of the hub's secrets opens it. */
function underCurrentSecret(value: string, bindings: string[]): string | null {
  for (const boundTo of bindings) {
    const opened = openSealed(value, boundTo);
    if (opened) return opened.current ? value : seal(opened.secret, boundTo);
  }
  return null;
}

async function resealColumn(sealed: SealedColumn): Promise<Resealed[number]> {
  const { table, column, key } = sqlOf(sealed);
  const name = `${sealed.table}.${sealed.column}`;
  let resealed = 0;
  // Until a pass finds nothing to do, since the hub may write back a value that it read a moment before.
  for (let pass = 0; pass < PASSES; pass++) {
    const unreadable = new Set<string>();
    let stale = false;
    for await (const found of sealedRows(sealed)) {
      const bindings = sealed.bindings(found.row);
      const fresh = found.stored.replace(VALUES[sealed.type], (value) => {
        const again = underCurrentSecret(value, bindings);
        if (!again) unreadable.add(found.key.join('/'));
        return again ?? value;
      });
      if (fresh === found.stored) continue;
      stale = true;
      resealed += await db().$executeRaw`
        UPDATE ${table} SET ${column} = ${fresh}::${Prisma.raw(sealed.type)}
        WHERE (${key}) = (${Prisma.join(found.key)}) AND ${column}::text = ${found.stored}`;
    }
    if (!stale) return { column: name, resealed, unreadable: [...unreadable] };
  }
  throw new Error(`${name} keeps getting values under another secret. Restart every process with the new one first.`);
}

/** `force` takes the secrets to be right although some values do not open. */
export async function resealAll(force = false): Promise<Resealed> {
  const columns: Resealed = [];
  for (const sealed of SEALED_COLUMNS) columns.push(await resealColumn(sealed));
  if (force || allOpened(columns)) await keepSeedKey();
  return columns;
}
