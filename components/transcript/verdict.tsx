import { Flag } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Rollout } from '@/lib/core/api/runs';
import { formatCount, formatReward, formatSeconds, formatUsd, plural } from '@/lib/core/format';
import type { ErrorKind, Mark, Score } from '@/lib/core/outcome';
import { STOP_REASONS } from '@/lib/core/run-text';
import { storableText } from '@/lib/core/text';
import { Badge } from '../ui/badge';
import { Card } from '../ui/card';
import { Notice } from '../ui/notice';
import { OutcomeIcon, type OutcomeKind } from '../ui/outcome';
import { FoldedText } from './fold';
import { outcomeOf } from './outcome-of';
import { ScoreItems } from './score-items';

const TITLES: Record<OutcomeKind, string> = {
  pass: 'Passed',
  fail: 'Failed',
  error: 'Errored',
  running: 'Running',
  pending: 'Not run yet',
};

const MARKS: Record<Mark, string> = {
  no_answer: 'No readable answer',
  time_cap: 'Stopped at its time cap',
  memory_cap: 'Stopped at its memory cap',
};

const BLAME: Record<ErrorKind, string> = {
  provider: "The model's provider failed.",
  platform: 'The hub failed.',
  environment: "The environment's own set-up, tools or scoring failed.",
};

const ROLES: Record<NonNullable<Score['role']>, string> = {
  gate: 'Gate',
  gated: 'Not run',
  penalty: 'Penalty',
  seat: 'Another seat',
};

function Compared({ label, text }: { label: string; text: string | null }): ReactNode {
  return (
    <div className="bg-subtle min-w-0 flex-1 basis-44 rounded-md border px-3 py-2">
      <dt className="text-muted mb-0.5 text-xs">{label}</dt>
      <dd>{text ? <FoldedText text={text} mono /> : <span className="text-muted text-xs/5 italic">Nothing</span>}</dd>
    </div>
  );
}

function ScoreRow({ score, alone }: { score: Score; alone: boolean }): ReactNode {
  const { name, value, weight, extracted, target, explanation, mark, role, items = [], flags = [] } = score;
  const taken = role === 'penalty' ? weight * Math.max(value, 0) : 0;
  return (
    <li className="space-y-2 px-4 py-3">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <bdi className="min-w-0 font-medium wrap-anywhere">{name}</bdi>
        {!alone && (weight > 0 || role !== 'gate') && (
          <span className="text-muted text-xs">{weight === 0 ? 'only a metric' : `weight ${weight}`}</span>
        )}
        {role && <Badge tone={taken > 0 ? 'fail' : 'outline'}>{ROLES[role]}</Badge>}
        {mark && <Badge tone="fail">{MARKS[mark]}</Badge>}
        <span className="ml-auto font-semibold tabular-nums">
          {taken > 0 ? `−${formatReward(taken)}` : formatReward(value)}
        </span>
      </div>
      {(extracted !== null || target !== null) && (
        <dl className="flex flex-wrap gap-2">
          {(extracted !== null || mark === 'no_answer') && (
            <Compared label="Extracted from the reply" text={extracted} />
          )}
          {target !== null && <Compared label="Target" text={target} />}
        </dl>
      )}
      <div className="text-muted">
        <FoldedText text={explanation} mono={explanation.trim().includes('\n')} />
      </div>
      {flags.length > 0 && (
        <Notice tone="warning" title="Signs of tampering">
          <ul className="list-disc pl-4">
            {flags.map((flag, index) => (
              <li key={index}>{storableText(flag)}</li>
            ))}
          </ul>
          <p className="text-muted mt-1 text-xs">Found by rule. A flag does not change the reward.</p>
        </Notice>
      )}
      {items.length > 0 && <ScoreItems items={items} penalty={role === 'penalty'} />}
    </li>
  );
}

export function ScoreList({ scores }: { scores: Score[] }): ReactNode {
  if (scores.length === 0) return null;
  return (
    <ul className="divide-y border-t">
      {scores.map((score, index) => (
        <ScoreRow key={index} score={score} alone={scores.length === 1} />
      ))}
    </ul>
  );
}

function usageOf({ turns, seconds, tokens, costUsd, attempts }: Rollout): string[] {
  const called = tokens.input + tokens.output > 0;
  return [
    turns > 0 && plural(turns, 'turn'),
    seconds > 0 && formatSeconds(seconds),
    called && `${formatCount(tokens.input)} tokens in, ${formatCount(tokens.output)} out`,
    costUsd === null ? 'cost unknown' : called && formatUsd(costUsd),
    attempts > 1 && `attempt ${attempts}`,
  ].filter((fact) => fact !== false);
}

function consequence(kind: ErrorKind, graded: boolean): string {
  const retry = graded ? 'grades this same transcript again' : 'plays it again';
  return `${BLAME[kind]} That is not the agent's doing, so it has no reward and is left out of the score. Retrying the run ${retry}.`;
}

export function Verdict({ rollout, uploaded }: { rollout: Rollout; uploaded: boolean }): ReactNode {
  const { reward, grade, error, stopReason } = rollout;
  const outcome = outcomeOf(rollout);
  return (
    <Card>
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1 px-4 py-3">
        <h2 className="flex items-center gap-2 text-base font-semibold">
          <OutcomeIcon outcome={outcome} decorative className="size-5" /> {TITLES[outcome]}
        </h2>
        {reward !== null && <span className="text-muted">reward {formatReward(reward)}</span>}
        {grade?.scores.some(({ flags }) => flags?.length) && (
          <Badge tone="error">
            <Flag /> Flagged
          </Badge>
        )}
        {stopReason && stopReason !== 'finished' && <Badge tone="outline">{STOP_REASONS[stopReason]}</Badge>}
        <span className="text-muted ml-auto text-xs">{usageOf(rollout).join(' · ')}</span>
      </div>
      {error && (
        <div className="space-y-2 border-t px-4 py-3">
          <p>
            {uploaded
              ? 'The imported file gives this trial no reward, so it is left out of the score.'
              : consequence(error.kind, stopReason !== null)}
          </p>
          <div className="bg-subtle rounded-md border px-3 py-2">
            <FoldedText text={error.message} mono />
          </div>
        </div>
      )}
      {grade && <ScoreList scores={grade.scores} />}
    </Card>
  );
}
