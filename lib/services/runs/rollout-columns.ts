// The light summary that is stored beside a transcript, so that figures never need to read events.
import type { Grade, Mark, Score } from '@/lib/core/outcome';
import { excerpt, storableText } from '@/lib/core/text';
import { stopReasonOf, type StopReason, type TranscriptEvent } from '@/lib/core/transcript';

const MAX_EXTRACT = 4000;
const MAX_EXPLANATION = 8000;

export interface EventTotals {
  stopReason: StopReason | null;
  turns: number;
  badToolCalls: number;
  agentMs: number;
  inputTokens: number;
  outputTokens: number;
  costUsd: number;
  unpricedCalls: number;
}

export function totalsOf(events: readonly TranscriptEvent[]): EventTotals {
  const sums = { turns: 0, badToolCalls: 0, agentMs: 0, inputTokens: 0, outputTokens: 0, costUsd: 0, unpricedCalls: 0 };
  for (const event of events) {
    if (event.type === 'call') {
      sums.inputTokens += event.usage?.inputTokens ?? 0;
      sums.outputTokens += event.usage?.outputTokens ?? 0;
      sums.costUsd += event.costUsd ?? 0;
      if (event.costUsd === null) sums.unpricedCalls += 1;
    } else if (event.type === 'message' && !event.given) {
      sums.agentMs += event.ms ?? 0;
      if (event.message.role === 'assistant') sums.turns += 1;
      if (event.message.role === 'tool' && event.message.error === 'bad_call') sums.badToolCalls += 1;
    }
  }
  return { ...sums, stopReason: stopReasonOf(events) };
}

export interface GradingColumns {
  reward: number;
  passed: boolean;
  mark: Mark | null;
  scores: (Score & { index: number })[];
}

export function gradingColumns({ reward, passed, scores }: Grade): GradingColumns {
  return {
    reward,
    passed,
    mark: scores.find(({ weight, mark }) => weight > 0 && mark)?.mark ?? null,
    scores: scores.map((score, index) => ({
      ...score,
      index,
      name: storableText(score.name),
      extracted: score.extracted && excerpt(score.extracted, MAX_EXTRACT),
      target: score.target && excerpt(score.target, MAX_EXTRACT),
      explanation: excerpt(score.explanation, MAX_EXPLANATION),
    })),
  };
}
