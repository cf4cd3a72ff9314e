// A schema as a tree that a person can read, and that two releases can be compared by.
import { z } from 'zod';

/**
 * A leaf is its alternatives, between bars. In a map, `name?` is an optional field, `[]` a list's items, `{}` a
 * record's values, `(type: x)` one kind of several, and `or` what it may be in place of a map.
 */
export type Shape = string | { [key: string]: Shape };

type Schema = z.core.JSONSchema.JSONSchema;

export const BAR = ' | ';

export const wordsOf = (words: readonly (string | false | undefined)[]): string =>
  [...new Set(words.filter(Boolean))].join(BAR);

/** A value that is one of a fixed set. */
export const literal = (value: unknown): string => (typeof value === 'string' ? `"${value}"` : String(value));

const isSchema = (value: unknown): value is Schema => typeof value === 'object' && value !== null;

function kindOf({ properties = {}, required = [] }: Schema): string {
  const tag = Object.entries(properties).find(([, field]) => isSchema(field) && field.const !== undefined);
  return tag ? `(${tag[0]}: ${String((tag[1] as Schema).const)})` : `(with ${required.at(-1)})`;
}

/** `defaults` are left out where they do not bind: in a reply, and in settings, which may follow the machine. */
export function shapeOf(type: z.ZodType, io: 'input' | 'output', defaults = io === 'input'): Shape {
  const root = z.toJSONSchema(type, { io, unrepresentable: 'any' });

  /** One that holds itself is any JSON. */
  function alternatives(schema: Schema, within: string[]): [Schema, string[]][] {
    const { $ref, anyOf, oneOf } = schema;
    if ($ref && within.includes($ref)) return [[{}, within]];
    if ($ref) return alternatives(root.$defs?.[$ref.replace('#/$defs/', '')] ?? root, [...within, $ref]);
    return (anyOf ?? oneOf)?.flatMap((each) => alternatives(each, within)) ?? [[schema, within]];
  }

  function fieldsOf({ properties = {}, required = [], additionalProperties: rest }: Schema, within: string[]) {
    const fields = Object.entries(properties).map(([name, field]): [string, Shape] => [
      required.includes(name) ? name : `${name}?`,
      isSchema(field) ? walk(field, within) : 'any',
    ]);
    return { ...Object.fromEntries(fields), ...(isSchema(rest) && { '{}': walk(rest, within) }) };
  }

  function walk(schema: Schema, outer: string[]): Shape {
    const all = alternatives(schema, outer);
    const severalKinds = all.filter(([each]) => each.type === 'object').length > 1;
    const map: Record<string, Shape> = {};
    const words: string[] = [];
    for (const [each, within] of all) {
      const values = each.enum ?? (each.const === undefined ? undefined : [each.const]);
      const items = each.prefixItems?.[0] ?? each.items;
      if (values) words.push(...values.map(literal));
      else if (each.type === 'array') map['[]'] = isSchema(items) ? walk(items, within) : 'any';
      else if (each.type !== 'object') words.push(...[each.type ?? 'any'].flat());
      else Object.assign(map, severalKinds ? { [kindOf(each)]: fieldsOf(each, within) } : fieldsOf(each, within));
    }
    // An empty list or map says no more than that the field is optional.
    const usual =
      defaults && schema.default !== undefined && JSON.stringify(schema.default).replace(/^(\[\]|\{\})$/, '');
    const leaf = wordsOf([...words, usual && `default ${usual}`]);
    if (Object.keys(map).length === 0) return leaf || {};
    return leaf ? { ...map, or: leaf } : map;
  }

  return walk(root, []);
}
