// A worker's part in audits: three lanes, so that a slow audit holds up no quick one, and the hub's own hold up nobody's.
import pLimit from 'p-limit';
import type { Sandboxes } from '@/lib/core/sandbox';
import { db } from '@/lib/infra/db';
import { log } from '@/lib/infra/log';
import { consumeAudits } from '@/lib/infra/queue';
import { every } from '../work/chores';
import { patiently } from '../work/silence';
import { runAudit } from './attempt';
import { revisitAudits } from './obstacles';
import { backfillAudits, claimAudit, sweepAudits, type AuditLane } from './queueing';
import { Recorder } from './recorder';

const AT_ONCE: Record<AuditLane, number> = { quick: 3, slow: 3, background: 1 };
const LANES: AuditLane[] = ['quick', 'slow', 'background'];
const HEARTBEAT_MS = 500;
const SWEEP_MS = 1000;
const REVISIT_MS = 30_000;

export interface Auditor {
  /** Audits in hand go back to the queue. */
  stop(): Promise<void>;
}

export async function startAuditor(sandboxes: Sandboxes): Promise<Auditor> {
  const stopping = new AbortController();
  const held = new Map<Recorder, { lane: AuditLane; ending: Promise<void> }>();
  const inTurn = pLimit(1);
  let runsUnderWay = false;
  const busy = (): boolean => runsUnderWay || [...held.keys()].some(({ background }) => !background);
  const hasRoom = (lane: AuditLane): boolean =>
    !stopping.signal.aborted && [...held.values()].filter((each) => each.lane === lane).length < AT_ONCE[lane];
  const failed = (err: unknown): void =>
    log().error({ err }, 'The database failed an audit, which the sweeper will find');

  function begin(recorder: Recorder, lane: AuditLane): void {
    const ending = runAudit(recorder, { sandboxes, stopping: stopping.signal, busy })
      .catch(failed)
      .then(() => {
        held.delete(recorder);
        void fill();
      });
    held.set(recorder, { lane, ending });
  }

  /** A job only says that there is work. The database says which comes first. */
  function fill(): Promise<void> {
    return inTurn(async () => {
      for (const lane of LANES) {
        while (hasRoom(lane)) {
          const claimed = await claimAudit(lane);
          if (!claimed) break;
          begin(new Recorder(claimed), lane);
        }
      }
    }).catch(failed);
  }

  async function heartbeat(): Promise<void> {
    await Promise.all([...held.keys()].map((recorder) => recorder.save()));
    if ([...held.keys()].some(({ background }) => background)) {
      runsUnderWay = (await db().run.findFirst({ where: { status: 'running' }, select: { id: true } })) !== null;
    }
  }

  async function sweep(): Promise<void> {
    await heartbeat();
    if (await sweepAudits()) await fill();
  }

  const chores = [
    await consumeAudits(fill),
    every(HEARTBEAT_MS, 'heartbeat of audits', heartbeat),
    every(SWEEP_MS, 'sweep of audits', patiently(sweep)),
    every(REVISIT_MS, 'search for versions to audit', () => backfillAudits().then(revisitAudits)),
  ];
  void fill();
  return {
    async stop() {
      stopping.abort();
      await Promise.all([...chores.map((end) => end()), fill()]);
      await Promise.all([...held.values()].map(({ ending }) => ending));
    },
  };
}
