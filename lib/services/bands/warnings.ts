// What a reader should know before trusting a band, in plain words.
import type { BandNotice } from '@/lib/core/api/bands';
import { formatCount, formatInterval, formatPercent, plural } from '@/lib/core/format';
import type { Difficulty } from '@/lib/stats/bands';
import { wilson } from '@/lib/stats/wilson';
import { meanRate, trialRange } from './measure';
import type { Source } from './source';

const NEAR_ZERO = 0.05;
const SATURATED = 0.9;
const ENOUGH_TRIALS = 8;

function fewTrials(trials: number): string {
  if (trials === 1) return 'With one trial, a task is at 0% or 100% and nothing lies between. Bands need more trials.';
  const [missed, halves] = [Math.round(100 * 0.9 ** trials), formatInterval(wilson(0.5, trials))];
  return `With ${trials} trials a task, bands are rough: a task at 50% could truly be anywhere in ${halves}, and one at a true 10% shows no pass ${missed}% of the time.`;
}

export function warningsOf({ described, setups }: Source, measured: readonly Difficulty[]): BandNotice[] {
  const [rate, trials] = [meanRate(measured), trialRange(measured)];
  const who = described.kind === 'pooled' ? 'These setups are' : 'This setup is';
  const count = (test: (task: Difficulty) => boolean): number => measured.filter(test).length;
  const among = (test: (task: Difficulty) => boolean): string =>
    `${formatCount(count(test))} of ${plural(measured.length, 'task')}`;
  const warnings: BandNotice[] = [];
  const warn = (code: BandNotice['code'], message: string): number => warnings.push({ code, message });

  if (described.setup?.origin === 'baseline') {
    warn('baseline', 'This is a baseline, not a model. It shows what the scoring does, not how hard the tasks are.');
  } else if (rate !== null && rate < NEAR_ZERO) {
    warn(
      'near_zero',
      `${who} near zero: the pass rate is ${formatPercent(rate)}, with no pass on ${among(({ passed }) => passed === 0)}. That leaves little to learn from. Read some failures, in case the answer format or a limit is at fault; otherwise try easier tasks or a stronger model.`,
    );
  } else if (rate !== null && rate >= SATURATED - 1e-9) {
    warn(
      'saturated',
      `${who} saturated: the pass rate is ${formatPercent(rate)}, with no failure on ${among(({ passed, scored }) => passed === scored)}. That leaves little to learn. Try harder tasks.`,
    );
  }
  if (trials && trials.median < ENOUGH_TRIALS && !described.adaptive && described.setup?.origin !== 'baseline') {
    warn('few_trials', fewTrials(trials.median));
  }
  if (setups.flat().some(({ status }) => status === 'running' || status === 'paused')) {
    warn('unfinished', 'A run has not finished, so these figures can still change.');
  }
  if (described.adaptive) {
    warn(
      'adaptive',
      'An adaptive run stops trying a task once its band is clear, so raw rates mislead. A task is placed in the band when it more likely than not lies there, under a prior fitted to these trials. The bars and the table show raw rates.',
    );
  }
  const partial = count((task) => task.passed === 0 && task.partial);
  if (partial > 0) {
    warn(
      'partial_credit',
      `Scoring gives partial credit. On ${plural(partial, 'task')} with no pass the rewards still differ, which gives a gradient, so “has signal” includes ${partial === 1 ? 'it' : 'them'}.`,
    );
  }
  return warnings;
}
