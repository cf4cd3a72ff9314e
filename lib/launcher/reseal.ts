// The part of `envhub rotate-key` that reads the database. It is a process of its own, since the CLI holds no client.
import { messageOf } from '@/lib/core/errors';
import { db } from '@/lib/infra/db';
import { resealAll } from '@/lib/services/admin/reseal';

const reply = await resealAll(process.argv.includes('--force')).catch((error: unknown) => {
  process.stderr.write(`${messageOf(error)}\n`);
  return process.exit(1);
});
await db().$disconnect();
process.stdout.write(`${JSON.stringify(reply)}\n`, () => process.exit(0));
