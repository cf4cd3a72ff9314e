// Which tasks a trainer gets next. Each task waits in one of three queues, so a draw looks at their heads and never at
// the whole split. docs/curricula.md gives the method.
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { inBand, type Band } from '@/lib/core/band';
import type { Curriculum, Ladder, Reason, Standing } from '@/lib/core/curriculum';
import { reaches } from '@/lib/core/outcome';
import { advantagesOf } from './advantages';

export const QUEUES = ['fresh', 'active', 'resting'] as const;
export type Queue = (typeof QUEUES)[number];

export interface TaskState {
  position: number;
  /** A queue is in the order of `due`, `lot` and `position`. */
  queue: Queue;
  /** The step from which it is wanted again. */
  due: number;
  lot: number;
  standing: Standing;
  /** Reports in a row that left it too hard, or mastered. */
  streak: number;
  scored: number;
  passed: number;
  /** The recent pass rate, and how many rollouts it is worth as of the step `seen`. */
  rate: number;
  weight: number;
  seen: number;
}

export const LOTS = 2 ** 28;
/** Steps before a task in the band is wanted again, so that a few early finds do not fill every batch. */
const BAND_REST = 8;
/** The policy moves, so evidence loses half its weight with so many later rollouts, and with so many steps. */
const HALF_LIFE = { rollouts: 12, steps: 50 };
const ROLLOUTS_TO_PLACE = 4;
const MASTERY = 0.9;
const MOST_DOUBLINGS = 3;
const GROUPS_TO_MOVE = 16;

export type Random = () => number;

/** The same whole numbers give the same sequence. */
export function randomOf(...keys: number[]): Random {
  // Neighbouring seeds would start the generator on similar numbers.
  const mixed = keys.reduce((hash, key) => {
    const stirred = Math.imul(hash ^ key ^ (key >>> 15), 0x85ebca6b);
    return Math.imul(stirred ^ (stirred >>> 13), 0xc2b2ae35) ^ (stirred >>> 16);
  }, 0x9e3779b9);
  const generator = xoroshiro128plus(mixed);
  generator.jump();
  return () => uniformFloat64(generator);
}

/** Whole shares that add up to `count`. Each is within 1 of exact, and exact on average, even for a count of 1. */
export function apportion(weights: readonly number[], count: number, random: Random): number[] {
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const offset = random();
  let [reached, given] = [0, 0];
  return weights.map((weight) => {
    reached += weight;
    const share = Math.min(count, Math.floor((reached / total) * count + offset)) - given;
    given += share;
    return share;
  });
}

export interface GroupResult {
  scored: number;
  errored: number;
  passed: number;
  rewardSum: number;
  /** Two rewards differ, so the group gives a gradient. */
  useful: boolean;
  /** Two failures earned different rewards. */
  partial: boolean;
}

/** A null is an error, which is no evidence. */
export function resultOf(rewards: readonly (number | null)[], pass: number): GroupResult {
  const scored = rewards.filter((reward) => reward !== null);
  const failures = scored.filter((reward) => !reaches(reward, pass));
  return {
    scored: scored.length,
    errored: rewards.length - scored.length,
    passed: scored.length - failures.length,
    rewardSum: scored.reduce((sum, reward) => sum + reward, 0),
    useful: !advantagesOf(scored, 'mean').zeroVariance,
    partial: !advantagesOf(failures, 'mean').zeroVariance,
  };
}

/** Failures with different rewards teach, so they keep in the band what is rarely passed. */
function place(rate: number, partial: boolean, band: Band): Standing {
  if (inBand(rate, band)) return 'band';
  if (rate < (band.low + band.high) / 2) return partial ? 'band' : 'hard';
  return rate >= MASTERY ? 'mastered' : 'easy';
}

function scheduled(task: TaskState, step: number, { retestAfter }: Curriculum): TaskState {
  if (task.standing === 'band' || task.standing === 'unmeasured') {
    return { ...task, queue: 'active', due: step + BAND_REST };
  }
  return { ...task, queue: 'resting', due: step + retestAfter * 2 ** Math.min(task.streak, MOST_DOUBLINGS) };
}

/** The task after a group of it has been reported, with the job at `step`. */
export function afterReport(task: TaskState, result: GroupResult, step: number, settings: Curriculum): TaskState {
  if (result.scored === 0) return task;
  const kept = task.weight * 0.5 ** (result.scored / HALF_LIFE.rollouts + (step - task.seen) / HALF_LIFE.steps);
  const weight = kept + result.scored;
  const rate = (task.rate * kept + result.passed) / weight;
  const [scored, passed] = [task.scored + result.scored, task.passed + result.passed];
  const standing = scored < ROLLOUTS_TO_PLACE ? 'unmeasured' : place(rate, result.partial, settings.band);
  const confirmed = standing === task.standing && (standing === 'hard' || standing === 'mastered');
  const streak = confirmed ? task.streak + 1 : 0;
  return scheduled({ ...task, standing, streak, scored, passed, rate, weight, seen: step }, step, settings);
}

export interface Pick {
  /** As it is once served: at the back of its queue, from where it returns even if it is never reported. */
  task: TaskState;
  reason: Reason;
}

/**
 * `heads` are the first `count` tasks of each queue. A task is picked twice only where there are fewer than `count` in
 * all, and nothing is picked where there are none.
 */
export function pickTasks(
  heads: Record<Queue, readonly TaskState[]>,
  { count, step }: { count: number; step: number },
  settings: Curriculum,
  random: Random,
): Pick[] {
  const { explore, retest } = settings;
  const [explored = 0, retested = 0] = apportion([explore, retest, Math.max(0, 1 - explore - retest)], count, random);
  const picks: Pick[] = [];
  const taken = { fresh: 0, active: 0, resting: 0 };

  function take(queue: Queue, most: number, dueBy = Infinity): void {
    const wanted = heads[queue].slice(taken[queue], taken[queue] + Math.min(most, count - picks.length));
    for (const task of wanted.filter(({ due }) => due <= dueBy)) {
      const reason = task.standing === 'unmeasured' ? 'explore' : task.standing === 'band' ? 'band' : 'retest';
      picks.push({ task: scheduled({ ...task, lot: Math.floor(random() * LOTS) }, step, settings), reason });
      taken[queue]++;
    }
  }

  take('resting', retested, step);
  take('fresh', explored);
  take('active', count, step);
  take('fresh', count);
  take('active', count);
  take('resting', count);
  return Array.from({ length: count }, (_, index) => picks[index % picks.length]).filter((pick) => pick !== undefined);
}

export function startLadder(lowest: number, highest: number, level = lowest): Ladder {
  return { lowest, highest, level, groups: 0, rateSum: 0, partial: 0 };
}

/** Levels for a stream's next tasks: the present one, and now and then one that has been left behind. */
export function pickLevels(
  { lowest, level }: Ladder,
  count: number,
  { retest }: Curriculum,
  random: Random,
): { level: number; reason: Reason }[] {
  const [retested = 0] = level > lowest ? apportion([retest, 1 - retest], count, random) : [];
  return Array.from({ length: count }, (_, index) =>
    index < retested
      ? { level: lowest + Math.floor(random() * (level - lowest)), reason: 'retest' }
      : { level, reason: 'band' },
  );
}

/** Only groups of the present level count, so a late report cannot move it a second time. */
export function ladderAfter(ladder: Ladder, level: number, result: GroupResult, { band }: Curriculum): Ladder {
  if (level !== ladder.level || result.scored === 0) return ladder;
  const groups = ladder.groups + 1;
  const rateSum = ladder.rateSum + result.passed / result.scored;
  const partial = ladder.partial + Number(result.partial);
  if (groups < GROUPS_TO_MOVE) return { ...ladder, groups, rateSum, partial };
  const standing = place(rateSum / groups, partial >= groups / 2, band);
  const wanted = level + (standing === 'band' ? 0 : standing === 'hard' ? -1 : 1);
  return startLadder(ladder.lowest, ladder.highest, Math.min(ladder.highest, Math.max(ladder.lowest, wanted)));
}
