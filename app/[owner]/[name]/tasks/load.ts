import { redirect } from 'next/navigation';
import { environmentHref } from '@/components/environment/links';
import { bandsQuery, type Bands } from '@/lib/core/api/bands';
import { HubError, parseRequest } from '@/lib/core/errors';
import { parseRef } from '@/lib/core/names';
import { readBands } from '@/lib/services/bands/bands';
import type { loadTab } from '../load';

type Tab = Awaited<ReturnType<typeof loadTab>>;

/** With no band in the URL, of all tasks. A source or a band that is refused leaves the plain table, under the reason. */
export async function loadBands({ caller, ref, place, query }: Tab): Promise<{ bands?: Bands; refusal?: string }> {
  let bands: Bands;
  try {
    const asked = parseRequest(bandsQuery, { band: '0:1', ...query });
    bands = await readBands(caller, asked.run || asked.setup ? place : ref, asked);
  } catch (error) {
    if (error instanceof HubError) return { refusal: error.message };
    throw error;
  }
  // The source is of an older version, which the rest of the page has to show too.
  const { version } = parseRef(bands.ref);
  if (version !== ref.version) redirect(environmentHref(place, 'tasks', { ...query, version }));
  return { bands };
}
