// One of a log's scores is the reward, and the others are kept as metrics. A scorer that gives a map is several scores.
import { isJsonObject, jsonText, type Json } from '@/lib/core/json';
import type { Score } from '@/lib/core/outcome';
import { exactClaim, type Claim } from '../result';
import type { Header, Sample } from './schemas';

const LETTERS = new Map([
  ['C', 1],
  ['P', 0.5],
  ['I', 0],
  ['N', 0],
]);

export type LogScore = Pick<Score, 'name' | 'extracted' | 'explanation' | 'mark'> & { raw: Json; value: number | null };

/** As Inspect's value_to_float, except that what it cannot read is no score rather than a zero. */
function numberOf(raw: Json): number | null {
  if (typeof raw === 'object') return null;
  const word = String(raw).trim().toLowerCase();
  if (/^(yes|true|no|false)$/.test(word)) return word === 'yes' || word === 'true' ? 1 : 0;
  const number = LETTERS.get(String(raw)) ?? (word === '' ? NaN : Number(word));
  return Math.abs(number) <= 1e15 ? number : null;
}

function scoreName(scorer: string, key: string): string {
  return key === scorer ? scorer : `${scorer}.${key}`;
}

export function scoresOf(sample: Sample, { results }: Header): LogScore[] {
  const scores = sample.scores ?? (sample.score ? { [results?.scorer?.name ?? 'score']: sample.score } : {});
  return Object.entries(scores).flatMap(([scorer, { value, answer, explanation }]) =>
    Object.entries(isJsonObject(value) ? value : { [scorer]: value }).map(([key, raw]) => ({
      name: scoreName(scorer, key),
      raw,
      value: numberOf(raw),
      extracted: answer ?? null,
      explanation: explanation ?? `Inspect scored it ${jsonText(raw)}.`,
      mark: raw === 'N' ? ('no_answer' as const) : null,
    })),
  );
}

/** The log's headline score, or else its first. */
export function defaultScore(names: string[], { results, eval: spec }: Header): string | undefined {
  const { scorer, score } = results?.headline ?? {};
  const declared = [
    ...(scorer ? [scoreName(scorer, score ?? scorer)] : []),
    ...(results?.scores ?? []).map((one) => scoreName(one.scorer, one.name)),
    ...(spec.scorers ?? []).map(({ name }) => name),
  ];
  return declared.find((name) => names.includes(name)) ?? names[0];
}

/** Only a mean over epochs is what the hub computes. A maximum or a pass@k says nothing about it. */
export function claimFor(name: string, { results, eval: { config } }: Header): Claim | undefined {
  const isMean = (reducer: string | null | undefined): boolean =>
    (config?.epochs ?? 1) === 1 || (reducer ?? config?.epochs_reducer?.[0] ?? 'mean') === 'mean';
  const stated = results?.scores?.find((one) => scoreName(one.scorer, one.name) === name && isMean(one.reducer));
  const metrics = stated?.metrics ?? (isMean(null) ? results?.metrics : null);
  const value = (metrics?.accuracy ?? metrics?.mean)?.value;
  return typeof value === 'number' ? exactClaim(value) : undefined;
}
