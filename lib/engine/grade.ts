// Turns a finished transcript into a grade. It needs nothing else of the episode, so it can be repeated at any time.
import { messageOf } from '@/lib/core/errors';
import { reaches, REWARD_DIGITS, RolloutError, RunPause, type Grade, type Score } from '@/lib/core/outcome';
import { SEAT_SCORE, seatedTask, seatsOf } from '@/lib/core/parts/seats';
import { judgesOf, runsCode, type ScorerSpec, type Scoring } from '@/lib/core/scoring';
import type { Task } from '@/lib/core/task';
import {
  artifactsOf,
  messagesOf,
  otherSeatsOf,
  repliesOf,
  stopReasonOf,
  type TranscriptEvent,
} from '@/lib/core/transcript';
import { spokenText } from './drivers/text-protocol';
import { redacted } from './redact';
import { runScorer } from './scorers';
import type { ScoreInput, ScorerContext, Verdict } from './scorers/scorer';

export type GradeContext = Omit<ScorerContext, 'left' | 'events'>;

const rounded = (value: number): number => Number(value.toFixed(REWARD_DIGITS));

function zero(explanation: string): Verdict {
  return { value: 0, extracted: null, target: null, explanation, mark: null };
}

/** Whether grading waits on something outside the process, so that the agent's work should be saved first. */
export function gradesSlowly(scoring: Scoring): boolean {
  return scoring.rubric.some(runsCode) || judgesOf(scoring).length > 0;
}

async function verdictOf(spec: ScorerSpec, input: ScoreInput, context: ScorerContext): Promise<Verdict> {
  try {
    const given = await runScorer(spec, input, context);
    // An agent can drive a scorer to its cap, which must not spare it a penalty.
    const capped = spec.penalty && (given.mark === 'time_cap' || given.mark === 'memory_cap');
    const verdict = capped ? { ...given, value: 1 } : given;
    return Number.isFinite(verdict.value) ? redacted(verdict, context.secrets) : verdict;
  } catch (error) {
    if (context.signal.aborted || error instanceof RolloutError || error instanceof RunPause) throw error;
    throw new RolloutError('environment', `The scorer "${spec.name}" failed: ${messageOf(error)}`, { cause: error });
  }
}

function rewardOf(scores: readonly Score[], rubric: readonly ScorerSpec[]): number {
  const sums = { earned: 0, possible: 0, taken: 0 };
  for (const [index, { weight, value }] of scores.entries()) {
    if (rubric[index]?.penalty) {
      sums.taken += weight * Math.max(value, 0);
    } else {
      sums.earned += weight * value;
      sums.possible += weight;
    }
  }
  const mean = Number((sums.earned / sums.possible).toPrecision(REWARD_DIGITS));
  return sums.taken === 0 ? mean : rounded(mean - sums.taken);
}

async function gradeOne(task: Task, events: readonly TranscriptEvent[], given: GradeContext): Promise<Grade> {
  const { rubric, pass } = given.definition.manifest.scoring;
  const lost = stopReasonOf(events) === 'sandbox_lost';
  const reply = spokenText(repliesOf(events).at(-1));
  const input = { task, reply, transcript: messagesOf(events) };
  const context: ScorerContext = {
    ...given,
    events,
    async left(name) {
      const hash = artifactsOf(events).findLast((artifact) => artifact.name === name)?.hash;
      if (hash === undefined) return null;
      return given.artifacts.get(hash).catch((cause: unknown) => {
        throw new RolloutError('platform', `What the agent left (${name}) cannot be read from the hub's storage.`, {
          cause,
        });
      });
    },
  };

  const scores: (Score & Pick<Verdict, 'parts'>)[] = [];
  for (const spec of rubric) {
    const { name, weight } = spec;
    const closed = scores.find((earlier) => spec.requires?.includes(earlier.name) && rounded(earlier.value) < 1);
    const role = spec.penalty ? 'penalty' : rubric.some(({ requires }) => requires?.includes(name)) && 'gate';
    // Wrecking the sandbox is no way out of a penalty. One that may need what was lost is charged in full.
    if (lost && (!spec.penalty || (!closed && runsCode(spec)))) {
      const verdict = { ...zero('The agent destroyed its own sandbox.'), value: spec.penalty ? 1 : 0 };
      scores.push({ name, weight, ...verdict, ...(role && { role }) });
    } else if (closed) {
      scores.push({ name, weight, ...zero(`Not run: "${closed.name}" did not give full marks.`), role: 'gated' });
    } else {
      scores.push({ name, weight, ...(await verdictOf(spec, input, { ...context, scores })), ...(role && { role }) });
    }
  }

  const reward = rewardOf(scores, rubric);
  if (!Number.isFinite(reward)) throw new RolloutError('environment', 'The scores do not add up to a finite reward.');
  const shown = scores.flatMap(({ parts, ...score }) => (parts?.length ? parts : [score]));
  return { reward, passed: !lost && reaches(reward, pass), scores: shown };
}

/** With several seats, the rubric grades each on its own transcript and columns. The others' rewards are metrics. */
export async function grade(task: Task, events: readonly TranscriptEvent[], given: GradeContext): Promise<Grade> {
  const table = seatsOf(given.definition.manifest.harness.tools);
  const own = events.find((event) => event.type === 'seat')?.seat;
  if (!table || own === undefined) return gradeOne(task, events, given);

  const agents = await gradeOne(seatedTask(table, task, own), events, given);
  const transcripts = otherSeatsOf(events);
  const lost: TranscriptEvent[] =
    stopReasonOf(events) === 'sandbox_lost' ? [{ type: 'stop', reason: 'sandbox_lost' }] : [];
  for (const { name } of table.seats.filter((seat) => seat.name !== own)) {
    const theirs = [...(transcripts.get(name) ?? []), ...artifactsOf(events), ...lost];
    const { reward, scores } = await gradeOne(seatedTask(table, task, name), theirs, given);
    agents.scores.push({
      ...zero(`What the rubric gives ${name}. The agent was ${own}.`),
      name: SEAT_SCORE + name,
      weight: 0,
      value: reward,
      role: 'seat',
      items: scores.map((score) => ({ name: score.name, value: score.value, weight: score.weight })),
    });
  }
  return agents;
}
