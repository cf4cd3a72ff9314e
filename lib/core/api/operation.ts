// An operation is declared once; its route, its OpenAPI entry and the CLI's call are all made from it.
import { z } from 'zod';
import type { Scope } from '../caller';

export const API_ROOT = '/api/v1';

/** A body or a reply that is streamed rather than JSON. */
export interface Raw {
  contentTypes: string[];
}

export interface Operation {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Under API_ROOT, with {parameters}. */
  path: string;
  summary: string;
  /** The scope that the service asks for; null where anyone may call. */
  scope: Scope | null;
  query?: z.ZodObject;
  body?: z.ZodType | Raw;
  reply: z.ZodType | Raw;
  /** Of a success. Default 200. */
  status?: number;
}

export function operation<const Declared extends Operation>(declared: Declared): Declared {
  return declared;
}

export function isRaw(content: z.ZodType | Raw): content is Raw {
  return 'contentTypes' in content;
}

type ParameterNames<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | ParameterNames<Rest> : never;
export type ParamsOf<Op extends Operation> = Record<ParameterNames<Op['path']>, string>;
export type QueryOf<Op> = Op extends { query: infer Schema extends z.ZodType } ? z.output<Schema> : undefined;
export type BodyOf<Op> = Op extends { body: infer Schema extends z.ZodType } ? z.output<Schema> : undefined;
export type BodyInputOf<Op> = Op extends { body: infer Schema extends z.ZodType } ? z.input<Schema> : undefined;
export type ReplyOf<Op> = Op extends { reply: infer Schema extends z.ZodType } ? z.output<Schema> : Response;

export type QueryValues = Record<string, string | number | boolean | undefined>;

/** The operation's URL from the hub's root. */
export function operationUrl(op: Operation, params: Record<string, string> = {}, query: QueryValues = {}): string {
  const path = op.path.replace(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(params[name] ?? ''));
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) if (value !== undefined) search.set(name, String(value));
  return `${API_ROOT}${path}${search.size > 0 ? `?${search}` : ''}`;
}

export const timestamp = z.iso.datetime();

export const pageQuery = z.object({
  cursor: z.string().max(500).optional().describe('The nextCursor of the page before.'),
  limit: z.coerce.number().int().min(1).max(1000).default(100),
});

export const nextCursor = z.string().nullable().describe('Null on the last page.');
