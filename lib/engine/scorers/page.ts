// Is the browser where it should be, and does it show what it should? It reads the kept page, and needs no browser.
import { isFromColumn } from '@/lib/core/columns';
import { RolloutError } from '@/lib/core/outcome';
import { browserOf } from '@/lib/core/parts/tools';
import { pageCheckSchema, type PageCheck } from '@/lib/core/scorers/page';
import { MAX_CHECKS } from '@/lib/core/scorers/state';
import type { SpecOf } from '@/lib/core/scoring';
import type { Task } from '@/lib/core/task';
import { fillTemplate } from '@/lib/core/templates';
import { excerpt } from '@/lib/core/text';
import { keptPageSchema, PAGE_ARTIFACT, type KeptPage, type PageElement } from '../harness/browser/page';
import { faultOf, type SpecCheck } from '../spec-check';
import { compilePattern } from './patterns';
import type { Scorer } from './scorer';
import { listIn, sized } from './state/expectations';
import { tally } from './state/tally';
import { foldCase, placesOf, singleSpaced } from './words';

type Spec = SpecOf<'page'>;
type Same = (text: string) => string;

function filled(check: PageCheck, task: Task): PageCheck {
  const texts = (['url', 'title', 'text', 'name', 'value'] as const).flatMap((field) =>
    check[field] === undefined ? [] : [[field, fillTemplate(check[field], task)] as const],
  );
  return { ...check, ...Object.fromEntries(texts) };
}

function checksOf(spec: Spec, task: Task): PageCheck[] {
  const listed: PageCheck[] = [spec.checks].flat();
  const checks = listed.flatMap((check) =>
    isFromColumn(check) ? listIn(task, check, pageCheckSchema) : filled(check, task),
  );
  if (checks.some(({ column }) => column))
    throw new RolloutError('environment', 'A check in a column cannot name another column.');
  for (const { urlPattern } of checks) if (urlPattern) compilePattern(urlPattern);
  return sized(checks, MAX_CHECKS, 'checks', spec.allowEmpty);
}

/** A form adds parameters of its own, such as empty filters, so only those that the check names are compared. */
function isAt(wanted: string, found: string, same: Same): boolean {
  const [goal, place] = [URL.parse(wanted, 'http://app'), URL.parse(found, 'http://app')];
  if (!goal || !place) return false;
  const path = ({ pathname }: URL): string => same(pathname.replace(/(.)\/$/, '$1'));
  const values = (url: URL, key: string): string =>
    JSON.stringify(url.searchParams.getAll(key).filter(Boolean).map(same).sort());
  return (
    path(goal) === path(place) &&
    [...goal.searchParams.keys()].every((key) => values(goal, key) === values(place, key)) &&
    (!goal.hash || same(goal.hash) === same(place.hash))
  );
}

function valuesOf(element: PageElement, index: number, elements: readonly PageElement[]): string[] {
  const end = elements.findIndex(({ depth }, at) => at > index && depth <= element.depth);
  const inside = elements.slice(index + 1, end < 0 ? undefined : end);
  const chosen = inside.flatMap(({ role, selected, name }) => (role === 'option' && selected ? (name ?? '') : []));
  return chosen.length > 0 ? chosen : [element.text ?? inside.map(({ text, name }) => text ?? name ?? '').join(' ')];
}

function isMet(check: PageCheck, page: KeptPage, { ignoreCase }: Spec): boolean {
  const same: Same = (text) => singleSpaced(ignoreCase ? foldCase(text) : text).trim();
  const { url, urlPattern, title, text, role, name, value } = check;
  if (url !== undefined) return isAt(url, page.url, same);
  if (urlPattern !== undefined) return compilePattern(urlPattern, ignoreCase).matcher(page.url).find();
  if (title !== undefined) return placesOf(same(title), same(page.title)).length > 0;
  if (text !== undefined) return placesOf(same(text), same(page.text)).length > 0;
  return page.elements.some(
    (element, index, elements) =>
      element.role === role &&
      (name === undefined || same(element.name ?? '') === same(name)) &&
      (['checked', 'selected', 'disabled'] as const).every(
        (state) => check[state] === undefined || (element[state] ?? false) === check[state],
      ) &&
      (value === undefined || valuesOf(element, index, elements).map(same).includes(same(value))),
  );
}

function nameOf({ absent, url, urlPattern, title, text, role, name, ...states }: PageCheck): string {
  if (url) return `The address is ${absent ? 'not ' : ''}${url}`;
  if (urlPattern) return `The address ${absent ? 'does not match' : 'matches'} /${urlPattern}/`;
  if (title) return `The title ${absent ? 'lacks' : 'holds'} "${title}"`;
  if (text) return `The page ${absent ? 'does not show' : 'shows'} "${text}"`;
  const wanted = Object.entries(states).map(([state, value]) => `, ${state} ${JSON.stringify(value)}`);
  return `The page has ${absent ? 'no' : 'the'} ${role}${name ? ` "${name}"` : ''}${wanted.join('')}`;
}

export const pageScorer: Scorer<'page'> = async (spec, { task }, context) => {
  const checks = checksOf(spec, task);
  const bytes = await context.left(PAGE_ARTIFACT);
  if (!bytes) {
    return {
      value: 0,
      extracted: null,
      target: null,
      explanation: 'There is no page, since no browser was used.',
      mark: 'no_answer',
    };
  }
  const page = keptPageSchema.parse(JSON.parse(new TextDecoder().decode(bytes)));
  const items = checks.map((check) => {
    const met = isMet(check, page, spec) !== Boolean(check.absent);
    return {
      name: nameOf(check),
      value: met ? 1 : 0,
      note: met ? undefined : `The browser was left at ${excerpt(page.url, 300)}.`,
    };
  });
  const verdict = tally({ items, surplus: [], words: ['check', 'page'], partial: spec.partial });
  return items.length > 0 ? verdict : { ...verdict, explanation: 'Any page will do for this task.' };
};

export const checkPage: SpecCheck<Spec> = {
  spec: (_, { harness }) =>
    browserOf(harness.tools)
      ? []
      : [{ field: 'type', message: 'It reads a page, and the harness has no browser.', fix: 'Add a browser part.' }],
  task(spec, task) {
    const message = faultOf(() => checksOf(spec, task));
    return message ? [{ message }] : [];
  },
};
