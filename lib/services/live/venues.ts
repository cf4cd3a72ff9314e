// A worker's side of a connection. Access is decided afresh every second, so a key outlives nothing that it stood on.
import { LRUCache } from 'lru-cache';
import { ANONYMOUS, type UserCaller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { standInsOf, type Choice } from '@/lib/core/live';
import { needsSandbox } from '@/lib/core/manifest';
import type { Sandboxes } from '@/lib/core/sandbox';
import { setupSchema } from '@/lib/core/setup';
import type { Task } from '@/lib/core/task';
import { storableText } from '@/lib/core/text';
import type { Definition } from '@/lib/core/definition';
import type { Booking, Venue } from '@/lib/engine/venue';
import { batched } from '@/lib/infra/batch';
import { db } from '@/lib/infra/db';
import { callerForProof } from '../accounts/callers';
import { mayUseLoopback } from '../models/endpoints';
import { storedTask } from '../registry/definition';
import { loadVersion, type ResolvedVersion } from '../registry/resolve';
import type { FoundRun } from '../runs/find';
import { closedScorers, ERROR_WITHHELD, withholdsFrom, withoutWords } from '../runs/withheld';
import { actingAs } from '../teams/owners';
import { environmentSecrets } from '../teams/secret-values';
import { admitRollouts } from '../training/admission';
import { every } from '../work/chores';
import { heartbeat } from '../work/lease';
import type { Ledger } from '../work/ledger';
import { playersOf } from '../work/players';
import { requireSandbox } from '../work/presence';
import { book } from './bookings';
import { grantOfKey, type Grant } from './grant';
import { findOutsideRun } from './outside-runs';
import { idleSecondsOf, liveVersion, servedSplits } from './served';

const TRUST_MS = 1000;
const HEARTBEAT_MS = 500;
/** The hub calls the judges and the cast, and no agent. */
const NOBODY = { kind: 'baseline', baseline: 'nothing' } as const;

export interface VenueOptions {
  sandboxes: Sandboxes;
  definitionOf(versionId: string): Promise<Definition>;
}

export interface Venues {
  venueOf: (key: string) => Promise<Venue>;
  stop: () => Promise<void>;
}

async function taskOf(versionId: string, split: string, which: number | string): Promise<Task | null> {
  const [row] = await (typeof which === 'number'
    ? db().$queryRaw<{ key: string; data: string }[]>`
        SELECT v.key, t.data FROM "VersionTask" v JOIN "Task" t ON t.hash = v."taskHash"
        WHERE v."versionId" = ${versionId} AND v.split = ${split} AND v.position = ${which}`
    : db().$queryRaw<{ key: string; data: string }[]>`
        SELECT v.key, t.data FROM "VersionTask" v JOIN "Task" t ON t.hash = v."taskHash"
        WHERE v."versionId" = ${versionId} AND v.split = ${split} AND v.key = ${storableText(which)}`);
  return row ? storedTask(row.key, row.data) : null;
}

interface Charged {
  ownerId: string;
  version: ResolvedVersion;
}
type Refund = (unbegun: number) => Promise<void>;

/** Episodes that start together are charged to the quota together, and one by one where that would pass it. */
const admit = batched<Charged, Refund | HubError>(async (_key, items) => {
  const charge = ({ ownerId, version }: Charged, episodes: number): Promise<Refund | HubError> =>
    admitRollouts(ownerId, version, episodes).catch((error: unknown) =>
      error instanceof HubError ? error : Promise.reject(error),
    );
  if (!items[0]) throw new Error('A batch is never empty.');
  const together = await charge(items[0], items.length);
  const apart = new Map<object, Refund | HubError>();
  if (together instanceof HubError) for (const item of items) apart.set(item, await charge(item, 1));
  return (item) => apart.get(item) ?? together;
});

interface Standing {
  caller: UserCaller;
  version: ResolvedVersion;
  run: FoundRun | null;
  owner: UserCaller;
}

function ended(error: unknown): never {
  if (!(error instanceof HubError)) throw error;
  throw new HubError('forbidden', 'This connection has ended: the token, session or access behind it is gone.');
}

async function standingOf(grant: Grant): Promise<Standing> {
  const [caller, { owner, name, version }] = await Promise.all([callerForProof(grant.by), loadVersion(grant.version)]);
  const run = grant.run ? await findOutsideRun(caller, grant.run) : null;
  return {
    caller,
    version: await liveVersion(caller, { owner, name, version }),
    run,
    owner: await actingAs(caller, grant.owner),
  };
}

export function startVenues({ sandboxes, definitionOf }: VenueOptions): Venues {
  const held = new Set<Ledger>();

  async function load(key: string): Promise<Venue> {
    const grant = grantOfKey(key);
    const { caller, version, run, owner } = await standingOf(grant).catch(ended);
    const { manifest } = version;
    if (needsSandbox(manifest)) requireSandbox(manifest, [{ sandbox: await sandboxes.status() }]);
    const setup = { ...(run ? setupSchema.parse(run.setup) : grant.setup), agent: NOBODY };
    const credentials = run?.credentials ?? grant.credentials ?? {};
    const ownerId = run?.ownerId ?? owner.namespaceId;
    const allowLoopback = mayUseLoopback(owner.admin && ownerId === owner.namespaceId);
    let players = await playersOf(version.id, { setup, credentials, allowLoopback });
    async function bookIn(known: FoundRun, choice: Choice): Promise<Booking> {
      // A resume may have mended a key since the venue was loaded, and the old one would pause the run again.
      const now = await db().run.findUniqueOrThrow({
        where: { id: known.id },
        select: { epoch: true, credentials: true },
      });
      if (now.epoch !== known.epoch) {
        players = await playersOf(version.id, { setup, credentials: now.credentials ?? {}, allowLoopback });
      }
      return book(known, version, choice, held);
    }
    // A token's URL is handed to agents, so it reads no more than a stranger. A session's stays in its person's browser.
    const reader = grant.by.kind === 'session' ? caller : ANONYMOUS;
    const closed = closedScorers(reader, version);
    return {
      id: key,
      party: `live ${ownerId}`,
      ref: version.ref,
      definition: await definitionOf(version.id),
      harness: players.harness,
      secrets: await environmentSecrets(version.environment.id, manifest.secrets ?? []),
      sandboxes,
      expiresAt: grant.until,
      idleSeconds: idleSecondsOf(grant.idle),
      splits: servedSplits(version, run?.split ?? grant.split),
      standIns: standInsOf(manifest, setup.cast),
      task: (split, which) => taskOf(version.id, split, which),
      seat: (journal, signal) => players.seat(journal, signal),
      // A scorer's words hold the answer, which a run's later trials must not have.
      shown: ({ scores, ...grade }) => ({
        ...grade,
        scores: run ? [] : scores.map((score, index) => (closed.has(index) ? withoutWords(score) : score)),
      }),
      withheldError: withholdsFrom(reader, version) ? ERROR_WITHHELD : null,
      book: run ? (choice) => bookIn(run, choice) : undefined,
      async admit() {
        const refund = await admit(`${ownerId} ${version.id}`, { ownerId, version });
        if (refund instanceof HubError) throw refund;
        return () => refund(1);
      },
    };
  }

  const venues = new LRUCache<string, Venue>({
    max: 2000,
    ttl: TRUST_MS,
    ignoreFetchAbort: true,
    fetchMethod: (key) => load(key),
  });
  const stop = every(HEARTBEAT_MS, 'heartbeat of live episodes', async () => {
    if (held.size > 0) for (const lost of await heartbeat([...held])) lost.abandon();
  });
  return { venueOf: (key) => venues.forceFetch(key), stop };
}
