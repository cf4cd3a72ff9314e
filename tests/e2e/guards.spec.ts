import { createServer } from 'node:http';
import { listTokens } from '@/lib/core/api/accounts';
import { listenOnLoopback } from '../support/loopback';
import { visit } from './checks';
import { expect, test } from './fixtures';

test('markup that got into a page runs no script, and the fixtures notice', async ({ page, violations }) => {
  await visit(page, '/');
  await page.evaluate(() => {
    document.body.insertAdjacentHTML('beforeend', '<button onclick="document.title = 666">Planted</button>');
  });
  await page.getByRole('button', { name: 'Planted' }).click();
  await expect.poll(() => violations.splice(0)).toEqual([expect.stringContaining('script-src-attr refused inline')]);
  expect(await page.title()).not.toBe('666');
});

test("each page has a nonce of the hub's choosing, and data may run nothing", async ({ request }) => {
  const nonces: string[] = [];
  for (const path of ['/', '/docs', '/nobody-has-this-name']) {
    const headers = { 'x-nonce': 'chosen', 'content-security-policy': "script-src 'nonce-chosen'" };
    const reply = await request.get(path, { headers });
    const [, nonce] = /script-src 'nonce-(\S{24})' 'strict-dynamic';/.exec(
      reply.headers()['content-security-policy']!,
    )!;
    const scripts = (await reply.text()).match(/<script\b[^>]*>/g)!;
    expect(scripts.filter((tag) => !tag.includes(`nonce="${nonce}"`))).toEqual([]);
    expect(reply.headers()).toMatchObject({ 'x-frame-options': 'DENY', 'referrer-policy': 'same-origin' });
    nonces.push(nonce!);
  }
  expect(new Set(nonces).size).toBe(3);

  const file = '/api/v1/environments/envhub/word-problems/file?path=README.md';
  for (const path of [file, '/compat/prime/simple/envhub/', '/live/key/episodes']) {
    expect((await request.get(path)).headers()).toMatchObject({
      'content-security-policy': "default-src 'none'; sandbox",
      'x-content-type-options': 'nosniff',
    });
  }
});

test("a page on another port can neither use a visitor's session nor frame the hub", async ({
  page,
  hub,
  user,
  signIn,
}) => {
  // A text/plain form can spell JSON, and needs no preflight.
  const html = `<iframe name="hub" src="${hub.url}/settings"></iframe>
    <form method="post" enctype="text/plain" action="${hub.url}/api/v1/tokens">
    <input name='{"scopes":["read"],"name":"forged' value='"}'><button>Win</button></form>`;
  const site = createServer((_request, response) => response.setHeader('content-type', 'text/html').end(html));
  const origin = await listenOnLoopback(site);
  try {
    await signIn(page, user);
    await page.goto(origin);
    expect(page.frames()[1]!.url()).toMatch(/^chrome-error:/);
    const [reply] = await Promise.all([page.waitForResponse('**/api/v1/tokens'), page.getByRole('button').click()]);
    expect(await reply.request().headerValue('cookie')).toContain('-session=');
    expect(reply.status()).toBe(403);
  } finally {
    site.close().closeAllConnections();
  }
  expect(JSON.stringify(await user.api(listTokens))).not.toContain('forged');

  await visit(page, '/settings');
  const body = '{"scopes":["read"],"name":"forged="}';
  const own = (text: string) => fetch('/api/v1/tokens', { method: 'POST', body: text }).then(({ ok }) => ok);
  expect(await page.evaluate(own, body)).toBe(true);
});

test('the front believes no X-Forwarded-For, so wrong passwords run out whatever it says', async ({
  request,
  user,
}) => {
  const guess = (n: number) =>
    request.post('/api/v1/logins', {
      headers: { 'x-forwarded-for': `192.0.2.${n}` },
      data: { name: user.name, password: 'a wrong guess' },
    });
  await Promise.all(Array.from({ length: 10 }, (_, n) => guess(n)));
  const last = await guess(10);
  expect([last.status(), Number(last.headers()['retry-after'])]).toEqual([429, expect.closeTo(850, -2.1)]);
});
