// The top of each version's default board, from the runs' stored figures alone: no rollout is read.
import { originOf, setupSchema, type Origin } from '@/lib/core/setup';
import { Prisma, type Row } from '@/lib/infra/db';
import { listOf, readRows } from '@/lib/infra/reads';
import { remembering } from '@/lib/infra/remember';
import { currentStamps } from '@/lib/infra/stamps';
import { verifiedEndpoints } from '../models/endpoints';
import { defaultSplit, storedSplits } from '../registry/resolve';
import { runFigures, type FiguredRun } from '../runs/figures';
import { unrankedReasons, type Candidate } from './eligibility';

export interface BestScore {
  model: string;
  passRate: number;
  /** A custom endpoint can answer to any model's name, so the name is never shown without this. */
  origin: Origin;
  /** It was earned on a substituted image. */
  substituted?: true;
}

type Contender = FiguredRun &
  Candidate &
  Pick<Row.Run, 'setup' | 'setupHash' | 'model' | 'substituted'> &
  Pick<Row.Version, 'splits'>;

type BestScores = ReadonlyMap<string, BestScore>;

const bestOfLists = remembering<BestScores>('best-scores', 8, ({ size }) => 200 * size);

async function readBest(versionIds: string[], verified: ReadonlySet<string>): Promise<BestScores> {
  const found = await readRows<Contender>(Prisma.sql`
    SELECT r.id, r."versionId", r.split, r.origin, r.status, r.selection, r.standard, r.adaptive, r."taskCount", r.trials,
      r.setup, r."setupHash", r.model, r.substituted, r.credentials, r.revision, r.figures, r."figuresRevision", v.splits
    FROM "Run" r JOIN "Version" v ON v.id = r."versionId"
    WHERE r."versionId" = ANY(${listOf(versionIds)})
      AND r.visibility = 'public' AND r.origin = 'hosted' AND r.status = 'completed' AND r.selection = 'all'
    ORDER BY r.model`);
  const stored = new Map(found.map((run) => [run.versionId, run.splits]));
  const splits = new Map([...stored].map(([versionId, all]) => [versionId, defaultSplit(storedSplits(all))]));
  const runs = found.filter(({ versionId, split }) => splits.get(versionId)?.name === split);
  const figures = await runFigures(runs);

  // A ranked hosted run tries every task equally often, so passes over rollouts is the mean of per-task rates.
  const pools = new Map<string, { run: Contender; passed: number; scored: number }>();
  for (const run of runs) {
    const own = figures.get(run.id);
    if (!own || unrankedReasons(run, own, splits.get(run.versionId)?.tasks ?? Infinity).length > 0) continue;
    const key = `${run.versionId} ${run.setupHash}`;
    const pool = pools.get(key) ?? { run, passed: 0, scored: 0 };
    if (run.substituted.length > 0) pool.run = run;
    pool.passed += own.rollouts.passed;
    pool.scored += own.rollouts.scored;
    pools.set(key, pool);
  }

  const best = new Map<string, BestScore>();
  for (const { run, passed, scored } of pools.values()) {
    const passRate = passed / scored;
    if (passRate <= (best.get(run.versionId)?.passRate ?? -1)) continue;
    best.set(run.versionId, {
      model: run.model,
      passRate,
      origin: originOf(setupSchema.parse(run.setup), verified),
      ...(run.substituted.length > 0 && { substituted: true }),
    });
  }
  return best;
}

/** Keyed by version id. Only public, ranked runs of a model count; a version with none is absent. */
export async function bestScores(versionIds: string[]): Promise<BestScores> {
  const [{ catalogue, runs }, verified] = await Promise.all([currentStamps(), verifiedEndpoints()]);
  const stamp = [catalogue, runs, ...verified].join(' ');
  return bestOfLists(versionIds.join(), () => readBest(versionIds, verified), stamp);
}
