import { expect, test } from 'vitest';
import { redacted } from '@/lib/engine/redact';

test("a secret that is also one of the hub's own words is blotted out of texts, and leaves the record readable", () => {
  const secrets = { LOGIN: 'user', MODE: 'time' };
  const said = (content) => ({ type: 'message', message: { role: 'user', from: 'user', content } });
  expect(redacted(said('Log in as user.'), secrets)).toEqual(said('Log in as [LOGIN].'));
  expect(redacted({ error: 'timeout', mark: 'time_cap' }, secrets)).toEqual({ error: 'timeout', mark: 'time_cap' });
  expect(redacted({ type: 'world', error: 'No user.' }, secrets)).toEqual({ type: 'world', error: 'No [LOGIN].' });
});
