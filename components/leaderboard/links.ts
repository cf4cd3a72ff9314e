import { parseRef } from '@/lib/core/names';
import { hrefWith } from '../ui/query';

/** Keeps the slashes of `org/model`, but not those of a file path such as ./model.gguf, which a browser would fold. */
export function modelHref(model: string): string {
  const segments = model.split('/');
  if (segments.some((segment) => /^\.{0,2}$/.test(segment))) return hrefWith('/models/-', { name: model });
  return `/models/${segments.map(encodeURIComponent).join('/')}`;
}

export function boardHref(ref: string, split?: string | null): string {
  const { owner, name, version } = parseRef(ref);
  return hrefWith(`/${owner}/${name}/leaderboard`, { version, split });
}
