// How often a judge says what the labels say. docs/judges.md gives the method.
import type { Agreement } from '@/lib/core/api/judges';
import { reaches } from '@/lib/core/outcome';
import { estimate } from './estimate';

export interface Judged {
  /** Replies to one task are not independent. */
  task: string;
  label: number;
  value: number;
}

/** A label or a value at or above `threshold` is a pass. Null for no replies. */
export function agreementOf(judged: readonly Judged[], threshold: number): Agreement | null {
  const passes = (value: number): boolean => reaches(value, threshold);
  const count = (label: boolean, value: boolean): number =>
    judged.filter((each) => passes(each.label) === label && passes(each.value) === value).length;
  const [bothPass, bothFail] = [count(true, true), count(false, false)];
  const [falsePasses, falseFails] = [count(false, true), count(true, false)];
  const { interval } = estimate(
    judged.map(({ task, label, value }) => {
      const passed = Number(passes(label) === passes(value));
      return { planned: 1, scored: 1, passed, rewardSum: passed, group: task };
    }),
  );
  if (!interval) return null;
  const replies = judged.length;
  const rate = (bothPass + bothFail) / replies;
  const [labelled, granted] = [(bothPass + falseFails) / replies, (bothPass + falsePasses) / replies];
  const chance = labelled * granted + (1 - labelled) * (1 - granted);
  return {
    ...{ replies, rate, interval, bothPass, bothFail, falsePasses, falseFails },
    kappa: chance === 1 ? null : (rate - chance) / (1 - chance),
    meanDifference: judged.reduce((sum, { label, value }) => sum + Math.abs(label - value), 0) / replies,
  };
}
