// Filters live in the URL, so that every view can be shared, reloaded and gone back to.

export type QueryValues = Record<string, string | number | null | undefined>;

/** `path` with `query`, then `changes`; empty values are left out. Any change goes back to the first page. */
export function hrefWith(path: string, query: QueryValues, changes?: QueryValues): string {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(changes ? { ...query, cursor: null, ...changes } : query)) {
    if (value !== null && value !== undefined && value !== '') search.set(name, String(value));
  }
  const text = search.toString();
  return text ? `${path}?${text}` : path;
}
