import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { errorReplySchema } from '@/lib/core/errors';
import { manifestSchema } from '@/lib/core/manifest';
import { scripts } from '@/package.json';
import { blocksOf, callsOf, faultsOf, INLINE_CODE, inProse, PAGES, ROOT } from '../../support/manual';

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');
const MANUAL = PAGES.map(({ text }) => text).join('\n');
const SETTING = /\bENVHUB_[A-Z0-9_]*[A-Z0-9]\b(?![_*])/g;

function must(holds: unknown, message: string) {
  if (!holds) throw new Error(message);
}

function anchorsOf(prose: string): string[] {
  return [...prose.matchAll(/^#+ (.+)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

test('every link leads to a file, and to a heading of it', () => {
  const links = inProse(/(?<!`[^`\s]*)\]\((?!https?:|\/)([^)\s]+)\)/g);
  const faults = faultsOf(links, ({ page, text }) => {
    const [file, anchor] = text.split('#');
    const path = file ? posix.join(posix.dirname(page), file) : page;
    must(existsSync(join(ROOT, path)), 'There is no such file.');
    const target = PAGES.find((each) => each.path === path);
    must(!anchor || anchorsOf(target?.prose ?? '').includes(anchor), 'There is no such heading.');
  });
  expect(faults).toEqual([]);
});

test("every page has a row in the README's tables, under its own title", () => {
  const [readme, ...pages] = PAGES;
  const rows = [...readme.text.matchAll(/^\| (\[.+?\]\(docs\/.+?\))/gm)].map(([, link]) => link);
  expect(rows.sort()).toEqual(pages.map(({ path, text }) => `[${/^# (.+)/.exec(text)![1]}](${path})`).sort());
});

test('every starter, part and scorer is listed', () => {
  const unlisted = (page: string, names: string[]) => names.filter((name) => !read(page).includes(`\`${name}\``));
  const { properties } = z.toJSONSchema(manifestSchema, { io: 'input', unrepresentable: 'any' });
  const typesIn = (section: unknown) =>
    [...JSON.stringify(section).matchAll(/"type":\{[^{}]*"const":"(\w+)"/g)].map(([, name]) => name);
  const [parts, scorers] = [typesIn(properties!.harness), typesIn(properties!.scoring)];
  expect([parts, scorers]).toEqual([expect.arrayContaining(['world']), expect.arrayContaining(['judge'])]);
  expect(unlisted('docs/environments.md', parts)).toEqual([]);
  expect(unlisted('docs/scoring.md', scorers)).toEqual([]);
  expect(unlisted('docs/concepts.md', readdirSync(join(ROOT, 'environments')))).toEqual([]);
});

test('every file of the project that the manual names exists', () => {
  const paths = INLINE_CODE.filter(({ text }) =>
    /^(lib|workers|components|scripts|bench|prisma|examples|tests\/(unit|integration|interop|e2e|support))\/[\w./-]+$/.test(
      text,
    ),
  );
  // What a command writes is not in a fresh clone.
  const written = read('.gitignore').split('\n');
  const kept = paths.filter(({ text }) => !written.includes(`/${text}`));
  expect(faultsOf(kept, ({ text }) => must(existsSync(join(ROOT, text)), 'There is no such file.'))).toEqual([]);
});

test('every npm script that the manual runs exists', () => {
  const names = [...blocksOf('sh'), ...INLINE_CODE].flatMap((code) =>
    callsOf('npm', code.text).flatMap(([verb, text]) => (verb === 'run' ? { ...code, text } : [])),
  );
  expect(faultsOf(names, ({ text }) => must(text in scripts, 'There is no such script.'))).toEqual([]);
});

test('every setting is documented, and every one that the manual names is read somewhere', () => {
  const declared = [...read('lib/infra/config.ts').matchAll(/^ +([A-Z][A-Z0-9_]+): /gm)].map(([, name]) => name);
  expect(declared).toContain('ENVHUB_SECRET');
  // The launcher sets these itself.
  const forOperators = declared.filter((name) => !['NODE_ENV', 'ENVHUB_ROOT'].includes(name));
  expect(forOperators.filter((name) => !new RegExp(`\\b${name}\\b`).test(MANUAL))).toEqual([]);

  const sources = ['lib', 'workers', 'scripts', 'bench', 'tests', 'examples'].flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
      .filter((path) => /\.(ts|mjs|py|sh)$/.test(path) && !path.includes('generated'))
      .map((path) => `${folder}/${path}`),
  );
  const used = new Set([...sources, 'docker-compose.yml'].flatMap((path) => read(path).match(SETTING) ?? []));
  expect([...new Set(MANUAL.match(SETTING))].filter((name) => !used.has(name))).toEqual([]);
});

test('the API page lists every error code', () => {
  const codes = errorReplySchema.shape.error.shape.code.options;
  expect(codes.filter((code) => !read('docs/api.md').includes(`\`${code}\``))).toEqual([]);
});
