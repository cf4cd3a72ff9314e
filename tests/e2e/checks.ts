// What every page must hold, whatever it shows.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { expect, type Page } from '@playwright/test';
import type Axe from 'axe-core';

declare const axe: typeof Axe & { _audit: { rules: Axe.Rule[] } };

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

export const PHONE = { width: 375, height: 800 };

/** Opens a page and waits until its buttons work: Next adds this element once React has taken over. */
export async function visit(page: Page, path: string): Promise<void> {
  await page.goto(path);
  await page.locator('next-route-announcer').waitFor({ state: 'attached' });
}

async function keepScreenshot(page: Page): Promise<void> {
  const folder = process.env.ENVHUB_TEST_SCREENSHOTS;
  const name = `${new URL(page.url()).pathname.replace(/[^\w.-]+/g, '_').slice(0, 120)}-${Date.now()}.png`;
  if (folder) await page.screenshot({ path: `${folder}/${name}`, fullPage: true });
}

/** Runs in the page. A rule's impact is that of all its violations, so the milder rules need not run. */
async function seriousFaults(only: string[] | undefined): Promise<string[]> {
  const isMild = ({ impact }: Pick<Axe.Result, 'impact'>) => impact === 'minor' || impact === 'moderate';
  const rules = Object.fromEntries(axe._audit.rules.filter(isMild).map(({ id }) => [id, { enabled: false }]));
  const { violations } = await axe.run({ rules, ...(only && { runOnly: only }), resultTypes: ['violations'] });
  return violations
    .filter((violation) => !isMild(violation))
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
}

/** axe finds no serious or critical violation on the open page, in the light theme and in the dark one. */
export async function expectAccessible(page: Page): Promise<void> {
  // Next streams the title after the content.
  await expect(page).toHaveTitle(/\S/);
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(AXE);
  for (const colorScheme of ['dark', 'light'] as const) {
    // Without motion, no colour is measured halfway through a transition.
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await expect(page.locator('html')).toContainClass(colorScheme);
    // The two themes differ only in colour.
    const faults = await page.evaluate(seriousFaults, colorScheme === 'dark' ? ['color-contrast'] : undefined);
    expect(faults, `${page.url()} in the ${colorScheme} theme`).toEqual([]);
  }
  await keepScreenshot(page);
}

/** The open page does not scroll sideways at the width of a phone. */
export async function expectFitsPhone(page: Page): Promise<void> {
  const before = page.viewportSize();
  await page.setViewportSize(PHONE);
  const overflow = () => page.evaluate(() => document.documentElement.scrollWidth - window.innerWidth);
  await expect.poll(overflow, { message: `Pixels by which ${page.url()} overflows a phone` }).toBeLessThanOrEqual(0);
  if (before) await page.setViewportSize(before);
}

export async function expectSound(page: Page): Promise<void> {
  await expectAccessible(page);
  await expectFitsPhone(page);
}
