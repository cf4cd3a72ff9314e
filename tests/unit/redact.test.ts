import { expect, test } from 'vitest';
import { redacted } from '@/lib/engine/redact';

test("a secret that is also one of the hub's own words is blotted out of texts, and leaves the record readable", () => {
  const secrets = { LOGIN: 'user', MODE: 'time' };
  const said = (content) => ({ type: 'message', message: { role: 'user', from: 'user', content } });
  expect(redacted(said('Log in as user.'), secrets)).toEqual(said('Log in as [LOGIN].'));
  expect(redacted({ error: 'timeout', mark: 'time_cap' }, secrets)).toEqual({ error: 'timeout', mark: 'time_cap' });
  expect(redacted({ type: 'world', error: 'No user.' }, secrets)).toEqual({ type: 'world', error: 'No [LOGIN].' });
});

test.each(['hf_Qx7TbLm2Rv9Zk4', 'Hunter2', 'ab'.repeat(32)])('the secret %s is blotted out under any key', (secret) => {
  const state = { error: `bad_${secret}`, from: secret, hash: secret };
  expect(redacted({ state }, { KEY: secret })).toEqual({ state: { error: 'bad_[KEY]', from: '[KEY]', hash: '[KEY]' } });
});

test('a short number that is a secret spoils no hash', () => {
  const artifact = { type: 'artifact', hash: '1234'.padEnd(64, 'f') };
  expect(redacted(artifact, { PIN: '1234' })).toEqual(artifact);
});
