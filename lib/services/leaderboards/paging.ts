// Pages of a list that is derived whole on each request. The cursor is the next page's offset.
import { badCursor } from '../registry/cursor';

export interface PageQuery {
  cursor?: string | undefined;
  limit: number;
}

export function offsetOf(cursor = '0'): number {
  if (/^\d{1,9}$/.test(cursor)) return Number(cursor);
  throw badCursor();
}

export function pageOf<Item>(items: Item[], { cursor, limit }: PageQuery): { page: Item[]; nextCursor: string | null } {
  const start = offsetOf(cursor);
  const end = start + limit;
  return { page: items.slice(start, end), nextCursor: end < items.length ? String(end) : null };
}
