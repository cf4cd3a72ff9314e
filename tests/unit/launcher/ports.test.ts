import { expect, test } from 'vitest';
import { freePort } from '@/lib/launcher/ports';

test('a free port is none that Linux or macOS would give to an outgoing connection', async () => {
  const LEAST_EPHEMERAL = 32_768;
  const ports = await Promise.all(Array.from({ length: 20 }, freePort));
  expect(ports.filter((port) => port < 1024 || port >= LEAST_EPHEMERAL)).toEqual([]);
});
