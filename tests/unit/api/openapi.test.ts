import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { OPERATIONS } from '@/lib/core/api';
import { isRaw } from '@/lib/core/api/operation';
import { openApiDocument } from '@/lib/http/openapi';

const ROUTES = join(import.meta.dirname, '../../../app/api/v1');
const UNDECLARED = ['openapi.json', '[...unknown]'];

it('every route is a declared operation, and every operation has its route', () => {
  const files = readdirSync(ROUTES, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('route.ts'));
  const served = files
    .filter((file) => !UNDECLARED.includes(dirname(file)))
    .flatMap((file) => {
      const path = dirname(file).replace(/\[(?:\.\.\.)?(\w+)\]/g, '{$1}');
      const handlers = readFileSync(join(ROUTES, file), 'utf8').matchAll(
        /export (?:const|(?:async )?function) ([A-Z]+)\b/g,
      );
      return [...handlers].map(([, method]) => `${method} /${path}`);
    });
  expect(served.sort()).toEqual(OPERATIONS.map(({ op }) => `${op.method} ${op.path}`).sort());
});

it('every JSON body refuses a field that it does not know', () => {
  const lenient = OPERATIONS.filter(({ op: { body } }) => {
    if (!body || isRaw(body)) return false;
    return !body.safeParse({ expiresInDay: 1 }).error?.issues.some(({ code }) => code === 'unrecognized_keys');
  });
  expect(lenient.map(({ id }) => id)).toEqual([]);
});

it('the document uses nothing that tools in other languages cannot read, and tells of Retry-After', () => {
  const document = openApiDocument();
  expect(JSON.stringify(document).match(/prefixItems|\\p\{\w+\}/g)).toBeNull();
  const { parameters, responses } = document.paths['/api/v1/runs']!.get!;
  const oneLine = new RegExp(parameters.find(({ name }) => name === 'model')!.schema.pattern!);
  expect(['gpt é', 'a\nb', 'a\u0085'].map((name) => oneLine.test(name))).toEqual([true, false, false]);
  expect(responses[429]!.headers).toHaveProperty('Retry-After');
});

it('operation ids are unique, and every reference in the document resolves', () => {
  const document = openApiDocument();
  expect(new Set(OPERATIONS.map(({ id }) => id)).size).toBe(OPERATIONS.length);
  const references = [...JSON.stringify(document).matchAll(/"\$ref":"([^"]+)"/g)].map(([, target]) => target);
  const defined = Object.keys(document.components.schemas).map((name) => `#/components/schemas/${name}`);
  expect(references).toContain('#/components/schemas/RunSummary');
  expect(references.filter((target) => !defined.includes(target))).toEqual([]);
});
