// Elements by their whole name.
import type { Locator, Page } from '@playwright/test';

type Within = Page | Locator;

export const field = (within: Within, label: string) => within.getByLabel(label, { exact: true });
export const button = (within: Within, name: string | RegExp) => within.getByRole('button', { name, exact: true });
export const region = (within: Within, name: string) => within.getByRole('region', { name, exact: true });
export const press = (within: Within, name: string | RegExp) => button(within, name).click();
