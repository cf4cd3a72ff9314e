// The manual, as the Markdown files under docs/. A URL is only matched against that list; it never becomes a path.
import { readdir, readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { HubError } from '@/lib/core/errors';
import { config } from '@/lib/infra/config';

export interface Doc {
  /** Its path under docs/, without ".md". */
  slug: string;
  title: string;
  /** The README's heading over its row. */
  section: string;
  /** What the README's table says of it, or else its headings. */
  summary: string;
  markdown: string;
}

function inRoot(...parts: string[]): string {
  return join(/* turbopackIgnore: true */ config().ENVHUB_ROOT, ...parts);
}

function ifMissing<Value>(fallback: Value): (error: NodeJS.ErrnoException) => Value {
  return (error) => {
    if (error.code === 'ENOENT') return fallback;
    throw error;
  };
}

function plainText(markdown: string): string {
  return markdown
    .replace(/\[([^\]]*)\]\([^)]*\)/g, '$1')
    .replace(/[`*]/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}

function headings(markdown: string): string {
  return [...markdown.matchAll(/^## (.+)/gm)].map(([, heading = '']) => plainText(heading)).join(' · ');
}

const UNLISTED = 'Other pages';

/** The rows of the README's tables of pages, by slug. */
function contentsOf(readme: string): Map<string, Pick<Doc, 'section' | 'summary'>> {
  return new Map(
    readme.split(/^#+ /m).flatMap((part) => {
      const section = plainText(part.split('\n', 1)[0] ?? '');
      const rows = [...part.matchAll(/^\|[^|\n]*\]\(docs\/([^)#]+)\.md\)[^|\n]*\|([^|\n]+)\|/gm)];
      return rows.map(([, slug = '', summary = '']) => [slug, { section, summary: plainText(summary) }] as const);
    }),
  );
}

/** In the order of the README's tables of pages; those that it leaves out follow by name. */
async function listDocs(): Promise<Doc[]> {
  const [names, readme] = await Promise.all([
    readdir(inRoot('docs'), { recursive: true }).catch(ifMissing([])),
    readFile(inRoot('README.md'), 'utf8').catch(ifMissing('')),
  ]);
  const contents = contentsOf(readme);
  const found = names.filter((name) => name.endsWith('.md')).map((name) => name.slice(0, -'.md'.length));
  const slugs = new Set([...contents.keys(), ...found.sort()].filter((slug) => found.includes(slug)));
  return Promise.all(
    [...slugs].map(async (slug) => {
      const markdown = await readFile(inRoot('docs', `${slug}.md`), 'utf8');
      const title = plainText(/^# (.+)/m.exec(markdown)?.[1] ?? slug);
      return { slug, title, markdown, ...(contents.get(slug) ?? { section: UNLISTED, summary: headings(markdown) }) };
    }),
  );
}

type DocEntry = Omit<Doc, 'markdown'>;

/** The pages, and after the one on the API its reference, which is made from the OpenAPI document. */
export async function tableOfContents(): Promise<DocEntry[]> {
  const reference = {
    slug: 'api-reference',
    title: 'API reference',
    summary: 'Every REST operation of this hub, with its parameters and its reply',
  };
  return (await listDocs()).flatMap(({ markdown: _, ...entry }) =>
    entry.slug === 'api' ? [entry, { ...reference, section: entry.section }] : [entry],
  );
}

export async function readDoc(slug: string): Promise<Doc> {
  const doc = (await listDocs()).find((candidate) => candidate.slug === slug);
  if (!doc) throw new HubError('not_found', `The manual has no page "${slug}".`);
  return doc;
}

/** Where a relative link in the page `slug` leads on this hub; nowhere ('') for a file that the hub does not serve. */
export function docLink(slug: string, link: string): string {
  if (link.startsWith('/')) return link;
  const [file = '', anchor] = link.split('#');
  const path = posix.join('docs', posix.dirname(slug), file);
  if (path === 'README.md') return '/docs';
  return /^docs\/.+\.md$/.test(path) ? `/${path.slice(0, -'.md'.length)}${anchor ? `#${anchor}` : ''}` : '';
}
