// Turns a finished transcript into a grade. It needs nothing else of the episode, so it can be repeated at any time.
import { messageOf } from '@/lib/core/errors';
import { RolloutError, RunPause, type Grade, type Score } from '@/lib/core/outcome';
import type { ScorerSpec, Scoring } from '@/lib/core/scoring';
import type { Task } from '@/lib/core/task';
import { withoutThinking } from '@/lib/core/thinking';
import { messagesOf, repliesOf, stopReasonOf, type TranscriptEvent } from '@/lib/core/transcript';
import { runScorer } from './scorers';
import type { ScoreInput, ScorerContext, Verdict } from './scorers/scorer';

/** Weights such as 0.1 and 0.2 leave a perfect score a hair under 1. */
const REWARD_DIGITS = 12;

const SANDBOX_LOST: Verdict = {
  value: 0,
  extracted: null,
  target: null,
  explanation: 'The agent destroyed its own sandbox.',
  mark: null,
};

/** Whether grading waits on something outside the process, so that the agent's work should be saved first. */
export function gradesSlowly({ rubric }: Scoring): boolean {
  return rubric.some(({ type }) => type === 'script' || type === 'judge');
}

async function verdictOf(spec: ScorerSpec, input: ScoreInput, context: ScorerContext): Promise<Verdict> {
  try {
    return await runScorer(spec, input, context);
  } catch (error) {
    if (context.signal.aborted || error instanceof RolloutError || error instanceof RunPause) throw error;
    throw new RolloutError('environment', `The scorer "${spec.name}" failed: ${messageOf(error)}`, { cause: error });
  }
}

export async function grade(task: Task, events: readonly TranscriptEvent[], context: ScorerContext): Promise<Grade> {
  const { rubric, pass } = context.definition.manifest.scoring;
  const lost = stopReasonOf(events) === 'sandbox_lost';
  const reply = withoutThinking(repliesOf(events).at(-1)?.content ?? '');
  const input = { task, reply, transcript: messagesOf(events) };

  const scores: Score[] = [];
  for (const spec of rubric) {
    scores.push({
      name: spec.name,
      weight: spec.weight,
      ...(lost ? SANDBOX_LOST : await verdictOf(spec, input, context)),
    });
  }

  const weighted = scores.reduce((sum, { weight, value }) => sum + weight * value, 0);
  const reward = Number((weighted / scores.reduce((sum, { weight }) => sum + weight, 0)).toPrecision(REWARD_DIGITS));
  if (!Number.isFinite(reward)) throw new RolloutError('environment', 'The scores do not add up to a finite reward.');
  return { reward, passed: !lost && reward >= Number(pass.toPrecision(REWARD_DIGITS)), scores };
}
