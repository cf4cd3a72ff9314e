// What every page needs between its URL and a service.
import { headers } from 'next/headers';
import { notFound, redirect } from 'next/navigation';
import { HubError, type ErrorCode } from '@/lib/core/errors';
import { storableText } from '@/lib/core/text';
import { config } from '@/lib/infra/config';
import { publicOrigin } from './auth-origin';

export type SearchParams = Promise<Record<string, string | string[] | undefined>>;

export async function orNotFound<Value>(promise: Promise<Value>): Promise<Value> {
  try {
    return await promise;
  } catch (error) {
    if (error instanceof HubError && error.code === 'not_found') notFound();
    throw error;
  }
}

/** Gives a refusal with one of these codes in place of the value, for a page that explains it. */
export async function orRefusal<Value>(promise: Promise<Value>, ...codes: ErrorCode[]): Promise<Value | HubError> {
  try {
    return await promise;
  } catch (error) {
    if (error instanceof HubError && codes.includes(error.code)) return error;
    throw error;
  }
}

/** A link whose cursor was cut short or has gone stale leads to the start of the list. */
export async function orFirstPage<Value>(promise: Promise<Value>, firstPage: string): Promise<Value> {
  try {
    return await promise;
  } catch (error) {
    if (error instanceof HubError && error.problems.some(({ field }) => field === 'cursor')) redirect(firstPage);
    throw error;
  }
}

/** The text of a page's catch-all parameter. Not for generateMetadata: Next hands that the segments decoded already. */
export function readSegments(segments: string[] = []): string {
  return segments.map(decodeURIComponent).join('/');
}

/** A page's query with one value a name. Empty values are dropped, and the rest are safe to hand to the database. */
export async function readQuery(searchParams: SearchParams): Promise<Record<string, string | undefined>> {
  const entries = Object.entries(await searchParams).flatMap(([name, values]) => {
    const value = Array.isArray(values) ? values[0] : values;
    return value ? [[name, storableText(value)] as const] : [];
  });
  return Object.fromEntries(entries);
}

/** This hub's address as the reader reaches it, for commands that they will copy. */
export async function hubUrl(): Promise<string> {
  const { ENVHUB_PUBLIC_URL, PORT } = config();
  if (ENVHUB_PUBLIC_URL) return ENVHUB_PUBLIC_URL.replace(/\/+$/, '');
  const origin = publicOrigin(await headers());
  // A URL's host may hold characters that a shell acts on.
  return /^[\w.:/[\]-]+$/.test(origin) ? origin : `http://127.0.0.1:${PORT}`;
}
