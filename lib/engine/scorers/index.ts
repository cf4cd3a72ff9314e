import type { ScorerSpec } from '@/lib/core/scoring';
import { BUILT_INS } from './built-ins';
import { judgeScorer } from './judge';
import type { ScoreInput, Scorer, ScorerContext, Verdict } from './scorer';
import { scriptScorer } from './script';

export const SCORERS: { [Type in ScorerSpec['type']]: Scorer<Type> } = {
  ...BUILT_INS,
  script: scriptScorer,
  judge: judgeScorer,
};

function scorerOf<Type extends ScorerSpec['type']>(type: Type): Scorer<Type> {
  return SCORERS[type];
}

export async function runScorer(spec: ScorerSpec, input: ScoreInput, context: ScorerContext): Promise<Verdict> {
  return scorerOf(spec.type)(spec, input, context);
}
