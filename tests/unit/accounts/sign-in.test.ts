import fc from 'fast-check';
import { expect, test } from 'vitest';
import { signUp } from '@/lib/core/api/accounts';
import { nameSchema } from '@/lib/core/names';
import { pathOnHub } from '@/lib/http/auth-origin';
import { outsideProviders } from '@/lib/http/auth-providers';
import { parseConfig } from '@/lib/infra/config';
import { nameFrom } from '@/lib/services/accounts/signup';

const HUB = 'http://localhost:3000';

test.each([
  ['/runs?a=1#b', '/runs?a=1#b'],
  [`${HUB}/settings`, '/settings'],
  ['http://localhost:3001/settings', '/'],
  ['//elsewhere.example/a', '/'],
  ['/\\elsewhere.example/a', '/'],
  ['/.//elsewhere.example', '/'],
  [`${HUB}@elsewhere.example/a`, '/'],
  [`blob:${HUB}/a`, '/'],
  ['javascript:alert(1)', '/'],
  ['http://', '/'],
])('after signing in, %s leads to %s', (target, path) => {
  expect(pathOnHub(target, HUB)).toBe(path);
});

test('no target leads off the hub', () => {
  const piece = fc.constantFrom('/', '\\', '.', '..', '\t', '@', ':', '%2f', 'http:', HUB, 'elsewhere.example');
  const staysOnHub = (pieces: string[]) => new URL(pathOnHub(pieces.join(''), HUB), HUB).origin === HUB;
  fc.assert(fc.property(fc.array(piece), staysOnHub), { seed: 1, numRuns: 2000 });
});

test('any nickname gives a valid name, with room for a number', () => {
  expect(['Octo-Cat', 'josé@lab.example', '@sam', '李雷', '_x_'].map(nameFrom)).toEqual([
    'octo-cat',
    'jose',
    'sam',
    'user',
    'x',
  ]);
  const nickname = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ minLength: 50, maxLength: 90 }));
  const isValid = (text: string) =>
    [nameFrom(text), `${nameFrom(text)}-99999`].every((name) => nameSchema.safeParse(name).success);
  fc.assert(fc.property(nickname, isValid), { seed: 1, numRuns: 500 });
});

test('a GitHub user is known by their numeric id, and their login only suggests a name', async () => {
  const base = { DATABASE_URL: 'unused', ENVHUB_DATA_DIR: 'unused', ENVHUB_SECRET: 's'.repeat(32) };
  expect(outsideProviders(parseConfig({ ...base, ENVHUB_GITHUB_ID: 'id' }))).toEqual([]);
  const [github] = outsideProviders(parseConfig({ ...base, ENVHUB_GITHUB_ID: 'id', ENVHUB_GITHUB_SECRET: 'secret' }));
  const profile = { id: 583231, login: 'Octocat', name: null, email: 'octocat@lab.example' };
  expect(await github!.profile(profile, {})).toEqual({ id: '583231', name: 'Octocat' });
  expect(github).toMatchObject({ issuer: 'https://github.com/login/oauth', checks: ['pkce', 'state'] });
  expect(() => github!.profile({ message: 'Bad credentials' }, {})).toThrow();
});

test('a sign-up folds the name, keeps the password as typed, and cannot ask to be an admin', () => {
  const body = { name: ' Ada.L ', password: ' spaces count ' };
  expect(signUp.body.parse(body)).toEqual({ name: 'ada.l', password: ' spaces count ' });
  for (const change of [
    { admin: true },
    { name: 'a b' },
    { name: '-a' },
    { password: 'seven77' },
    { password: 'x'.repeat(257) },
  ]) {
    expect(signUp.body.safeParse({ ...body, ...change }).success).toBe(false);
  }
});
