import { tmpdir } from 'node:os';
import { ensureProgram } from '@/lib/launcher/install';
import { checkRedis } from '@/lib/launcher/outside';
import { freePort, LOOPBACK } from '@/lib/launcher/ports';
import { REDIS } from '@/lib/launcher/programs';
import { supervise } from '@/lib/launcher/supervise';

/** An empty Redis that keeps nothing on disk. */
export async function startRedis() {
  const program = await ensureProgram(REDIS, { variables: process.env, say: console.error });
  const port = await freePort();
  const url = `redis://${LOOPBACK}:${port}`;
  const args = ['--bind', LOOPBACK, '--port', String(port), '--save', '', '--dbfilename', `envhub-${port}.rdb`];
  const redis = supervise({ title: 'Redis', program, args, env: {}, cwd: tmpdir() }, console.error);
  await redis.whenReady(() => checkRedis(url).then(Boolean, () => false));
  return { url, stop: redis.stop };
}
