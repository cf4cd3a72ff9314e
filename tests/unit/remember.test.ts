import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate as turn } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { remembering } from '@/lib/infra/remember';

test('a value is made once for its stamp, and a failure is forgotten', async () => {
  const remember = remembering<number>('test-stamps', 1);
  let made = 0;
  const make = async () => ++made;
  expect(await Promise.all([remember('a', make, 'one'), remember('a', make, 'one')])).toEqual([1, 1]);
  expect([await remember('a', make, 'one'), await remember('a', make, 'two')]).toEqual([1, 2]);
  await expect(remember('b', () => Promise.reject(new Error('Down')))).rejects.toThrow('Down');
  expect(await remember('b', make)).toBe(3);
});

test('a remembered value does not keep alive the request that made it', async () => {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const [requests, remember] = [new AsyncLocalStorage<object>(), remembering<number>('test-requests', 1)];
  const request = await new Promise<WeakRef<object>>((done) => {
    requests.run({ page: 'large' }, () => {
      void remember('a', async () => 7).then(() => done(new WeakRef(requests.getStore()!)));
    });
  });
  await turn();
  collect();
  requests.disable();
  expect(request.deref()).toBeUndefined();
  expect(await remember('a', async () => 8)).toBe(7);
});
