import { readdirSync, readFileSync } from 'node:fs';
import { expectAccessible, expectFitsPhone, expectSound, PHONE, visit } from './checks';
import { expect, test } from './fixtures';

test('every page of the manual opens, fits a phone, and links only to pages and headings that exist', async ({
  page,
}) => {
  await visit(page, '/docs');
  await expectAccessible(page);
  const slugs = readdirSync('docs').flatMap((name) => /^(.+)\.md$/.exec(name)?.[1] ?? []);
  const contents = page.locator('nav[aria-label=Docs]');
  await expect(contents.getByRole('link')).toHaveCount(slugs.length + 2);
  const sections = [...readFileSync('README.md', 'utf8').matchAll(/^### (.+)/gm)].map(([, title]) => title);
  await expect(page.getByRole('main').getByRole('heading', { level: 2 })).toHaveText(sections);

  const targets = new Set(['/docs', '/docs/api-reference']);
  const links: { from: string; to: string }[] = [];
  const desktop = page.viewportSize()!;
  await page.setViewportSize(PHONE);
  for (const from of slugs.map((slug) => `/docs/${slug}`)) {
    await contents.locator(`[href="${from}"]`).dispatchEvent('click');
    const title = /^# (.+)/.exec(readFileSync(`.${from}.md`, 'utf8'))![1].replaceAll('`', '');
    await expect(page.locator('article h1')).toContainText(title);
    await expect(page).toHaveTitle(`${title} · Docs · Envhub`);
    await expectFitsPhone(page);
    const ids = await page.locator('article [id]').evaluateAll((elements) => elements.map(({ id }) => `#${id}`));
    for (const anchor of ['', ...ids]) targets.add(from + anchor);
    const hrefs = await page
      .locator('article a:is([href^="/docs"], [href^="#"])')
      .evaluateAll((elements) => elements.map((element) => element.getAttribute('href') ?? ''));
    links.push(...hrefs.map((href) => ({ from, to: href.startsWith('#') ? from + href : href })));
  }
  expect(links).not.toEqual([]);
  expect(links.filter(({ to }) => !targets.has(to))).toEqual([]);

  await page.setViewportSize(desktop);
  await visit(page, '/docs/architecture');
  await expect(contents.locator('[aria-current]')).toBeInViewport();
  await expectAccessible(page);

  for (const wrong of ['/docs/none', '/docs/..%2FREADME']) expect((await page.request.get(wrong)).status()).toBe(404);
});

test('the API reference lists every operation, and leads from a reply to its schema', async ({ page }) => {
  const { paths } = await (await page.request.get('/api/v1/openapi.json')).json();
  const operations = Object.values<object>(paths).flatMap(Object.keys);
  await visit(page, '/docs/api-reference');
  await expect(page.locator('section:not(#schemas) details')).toHaveCount(operations.length);

  const list = page.locator('details').filter({ hasText: 'Search, filter and sort environments' });
  await list.locator('summary').click();
  await expect(list).toContainText('Words to find');
  await list.getByRole('link', { name: 'EnvironmentSummary' }).click();
  await expect(page.locator('#schema-EnvironmentSummary').getByText('needsSandbox')).toBeVisible();
  await expectSound(page);
});

test('the shell works by keyboard, remembers the theme, and has a menu on a phone', async ({ page }) => {
  await visit(page, '/publish');
  await page.keyboard.press('Tab');
  await expect(page.getByRole('link', { name: 'Skip to content' })).toBeFocused();
  await page.keyboard.press('Enter');
  await expect(page.getByRole('main')).toBeFocused();

  await page.getByRole('button', { name: 'Theme' }).press('Enter');
  await page.getByRole('menuitemradio', { name: 'Dark' }).press('Enter');
  await visit(page, '/publish');
  await expect(page.locator('html')).toContainClass('dark');

  await page.setViewportSize(PHONE);
  await page.getByRole('button', { name: 'Menu', exact: true }).click();
  await page.getByRole('menuitem', { name: 'Docs' }).click();
  await expect(page).toHaveTitle('Docs · Envhub');
});
