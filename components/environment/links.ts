// The addresses of an environment's pages. A version that the reader chose stays in each of them.
import { hrefWith, type QueryValues } from '../ui/query';

export interface Place {
  owner: string;
  name: string;
  /** As the URL has it: absent while the reader follows the latest. */
  version?: string | undefined;
}

export function environmentHref({ owner, name, version }: Place, tab = '', query: QueryValues = {}): string {
  return hrefWith(`/${owner}/${name}${tab && `/${tab}`}`, { version, ...query });
}

export function ownerHref(owner: string): string {
  // /admin is the hub's own page, so that one user's environments are a filter of the catalogue.
  return owner === 'admin' ? hrefWith('/', { owner }) : `/${owner}`;
}

const MAX_SEGMENT = 1000;

export function taskHref(place: Place, { id, split }: { id: string; split: string }): string {
  const segment = encodeURIComponent(id);
  // Browsers resolve "." and ".." in a path however they are spelled, so such ids travel in the query.
  const inPath = !/^\.{0,2}$/.test(id) && segment.length <= MAX_SEGMENT;
  return environmentHref(place, `tasks/${inPath ? segment : '-'}`, { split, id: inPath ? null : id });
}

export function fileHref(place: Place, path: string): string {
  return environmentHref(place, `files/${path.split('/').map(encodeURIComponent).join('/')}`);
}

/** Where a relative link in the README leads: to that file of the same version. */
export function readmeHref(place: Place, link: string): string {
  const url = URL.parse(link, 'file:///');
  return url ? environmentHref(place, `files${url.pathname.replace(/\/$/, '')}`) + url.hash : '';
}
