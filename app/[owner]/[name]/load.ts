import { cache } from 'react';
import type { Place } from '@/components/environment/links';
import type { Environment } from '@/lib/core/api/registry';
import type { Caller } from '@/lib/core/caller';
import type { Ref } from '@/lib/core/names';
import { orNotFound, readQuery, type SearchParams } from '@/lib/http/page';
import { currentCaller } from '@/lib/http/session';
import { getEnvironment } from '@/lib/services/registry/environments';

export interface TabProps<Extra = unknown> {
  params: Promise<{ owner: string; name: string } & Extra>;
  searchParams: SearchParams;
}

interface Tab {
  caller: Caller;
  environment: Environment;
  /** For services: always the exact version, since an environment whose versions are all yanked has no latest. */
  ref: Ref;
  /** For links. */
  place: Place;
  query: Record<string, string | undefined>;
}

/** Read once a request, however many of the layout, the page and their titles ask. */
export const loadEnvironment = cache(async (owner: string, name: string, version: string | undefined) =>
  orNotFound(getEnvironment(await currentCaller(), { owner, name, version })),
);

export async function loadTab({ params, searchParams }: TabProps): Promise<Tab> {
  const [asked, query, caller] = await Promise.all([params, readQuery(searchParams), currentCaller()]);
  const environment = await loadEnvironment(asked.owner, asked.name, query.version);
  const { owner, name, version } = environment;
  return { caller, environment, ref: { owner, name, version }, place: { owner, name, version: query.version }, query };
}
