// Which environments a list holds, and in what order. Everything starts from those that the caller may see.
import type { BandMatch, EnvironmentSort, Facets } from '@/lib/core/api/registry';
import { parseBand } from '@/lib/core/band';
import type { Caller } from '@/lib/core/caller';
import { typosBetween } from '@/lib/core/edit-distance';
import { HubError } from '@/lib/core/errors';
import type { Ref } from '@/lib/core/names';
import { lastSegment, storableText } from '@/lib/core/text';
import { db, type Prisma } from '@/lib/infra/db';
import { currentStamps } from '@/lib/infra/stamps';
import { matchBand } from '../bands/catalogue';
import { countAll } from '../community/counts';
import { findEnvironment } from '../registry/resolve';
import { countFacets, filterListings, pageOf, type FacetFilters, type Listing } from './listing';
import { matchQuery } from './match';
import { viewOf } from './snapshot';
import { couldBeTypoOf, lengthOf, letterBits, typosAllowed } from './spelling';
import { joined } from './terms';

/** Above any sum of words' scores. */
const NAMED_BONUS = 10_000_000;

export interface EnvironmentQuery extends FacetFilters {
  q?: string | undefined;
  /** Only those with tasks in `band` for this model. */
  model?: string | undefined;
  band?: string | undefined;
  /** A user's name. */
  starredBy?: string | undefined;

  forksOf?: Ref | undefined;
  sort?: EnvironmentSort | undefined;
  cursor?: string | undefined;
  limit?: number | undefined;
}

export interface Found {
  page: (Listing & { inBand: BandMatch | undefined })[];
  total: number;
  facets: Facets;
  nextCursor: string | null;
  /** The catalogue's, from before any of this was read. */
  stamp: string;
}

/** The ids of the environments that `starredBy` and `forksOf` leave, or undefined without either. */
async function relatedIds(caller: Caller, { starredBy, forksOf }: EnvironmentQuery): Promise<Set<string> | undefined> {
  const where: Prisma.EnvironmentWhereInput = {};
  if (starredBy) where.stars = { some: { user: { namespace: { name: storableText(starredBy).toLowerCase() } } } };
  if (forksOf) where.forkedFrom = { environmentId: (await findEnvironment(caller, forksOf)).id };
  if (!starredBy && !forksOf) return undefined;
  return new Set((await db().environment.findMany({ where, select: { id: true } })).map(({ id }) => id));
}

/** Puts first an environment whose whole name was typed, and then one whose name was nearly typed. */
function relevance(q: string, scores: ReadonlyMap<number, number>): (listing: Listing) => number {
  const typed = joined(lastSegment(q));
  const allowed = typosAllowed(typed);
  // A single word's score already tells how near the name is.
  const severalWords = /[\s_.-]/.test(q);
  const mayBeNear = couldBeTypoOf(typed);
  const isNear = (written: string): boolean =>
    Math.abs(written.length - typed.length) <= allowed &&
    mayBeNear(lengthOf(written), letterBits(written)) &&
    typosBetween(typed, written) <= allowed;
  return ({ entryId, joinedName: written }) => {
    const bonus = written === typed ? 2 * NAMED_BONUS : severalWords && isNear(written) ? NAMED_BONUS : 0;
    // Of equal scores, the name that the query fills the most of.
    const percentTyped = written.includes(typed) ? Math.floor((99 * typed.length) / written.length) : 0;
    return bonus + 100 * (scores.get(entryId) ?? 0) + percentTyped;
  };
}

export async function searchCatalogue(caller: Caller, query: EnvironmentQuery): Promise<Found> {
  const { model, band, cursor, limit = 100 } = query;
  if (band && !model) {
    const problem = { field: 'band', message: 'Difficulty depends on the model.', fix: 'Name a model too.' };
    throw HubError.of('invalid_request', [problem]);
  }
  const q = query.q?.trim().slice(0, 200) ?? '';
  const asked = query.sort ?? 'relevance';
  const sort = asked === 'relevance' && !q ? 'recent' : asked;

  const stamps = await currentStamps();
  const [view, related, inBand, counts] = await Promise.all([
    viewOf(caller, stamps.catalogue),
    relatedIds(caller, query),
    model ? matchBand(caller, model, parseBand(band ?? 'sweet-spot')) : undefined,
    sort === 'relevance' || sort === 'recent' ? undefined : countAll(caller, sort, stamps),
  ]);
  const scores = q ? await matchQuery(q, view.entryIds, stamps.catalogue) : undefined;
  const matching =
    (scores ?? related ?? inBand)
      ? view.listings.filter(
          ({ id, entryId, versionId }) =>
            (scores?.has(entryId) ?? true) && (related?.has(id) ?? true) && (inBand?.has(versionId) ?? true),
        )
      : view.listings;
  const listings = filterListings(matching, query);
  const measure = !counts && scores ? relevance(q, scores) : ({ id }: Listing) => counts?.get(id) ?? 0;
  const { page, nextCursor } = pageOf(listings, { sort, measure, cursor, limit });
  return {
    page: page.map((listing) => ({ ...listing, inBand: inBand?.get(listing.versionId) })),
    total: listings.length,
    facets: countFacets(matching, query),
    nextCursor,
    stamp: stamps.catalogue,
  };
}
