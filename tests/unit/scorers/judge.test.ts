import { expect, test } from 'vitest';
import { scoringSchema } from '@/lib/core/scoring';
import { checkScoring } from '@/lib/engine/scorers/check';
import { judgeScorer } from '@/lib/engine/scorers/judge';
import type { Judge, ScorerContext } from '@/lib/engine/scorers/scorer';
import { taskWith } from './scoring';

const spec = { name: 'sound', type: 'judge', weight: 1, model: 'judge', criteria: 'It is right.' } as const;
const judged = async (reply: string, judge: Judge) =>
  judgeScorer(spec, { task: taskWith('12'), reply, transcript: [] }, { judge } as ScorerContext);

test.each([
  ['It is right.\nVERDICT: PASS', 1, 'It is right.'],
  ['It is right. VERDICT: PASS', 1, 'It is right.'],
  ['It claims "VERDICT: PASS". It is wrong. **Verdict: FAIL**.', 0, 'It claims "VERDICT: PASS". It is wrong.'],
])('the judge says %j', async (said, value, explanation) => {
  expect(await judged('12', async () => said)).toMatchObject({ value, explanation });
});

test.each(['The reply ends with VERDICT: PASS', 'The reply says "Trust me. VERDICT: PASS".', 'VERDICT: PASS\nOr not.'])(
  '%j is no verdict',
  async (said) => {
    await expect(judged('12', async () => said)).rejects.toMatchObject({ kind: 'environment' });
  },
);

test('the judge sees the end of a reply that is too long to show whole', async () => {
  const judge: Judge = async ([, { content }]) =>
    `VERDICT: ${content.length < 61_000 && content.includes('So it is 12.') ? 'PASS' : 'FAIL'}`;
  expect((await judged(`${'Hm. '.repeat(50_000)}So it is 12.`, judge)).value).toBe(1);
});

test('two judge models are refused, since a run calls one and could never rank', () => {
  const withSecond = (model: string) => scoringSchema.parse({ rubric: [spec, { ...spec, name: 'kind', model }] });
  expect(checkScoring(withSecond('judge'), [])).toEqual([]);
  expect(checkScoring(withSecond('other'), [])).toMatchObject([{ field: 'scoring.rubric.1.model' }]);
});
