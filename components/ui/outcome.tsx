// Outcomes differ in shape as well as colour.
import { Check, CircleDashed, LoaderCircle, TriangleAlert, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from './badge';
import { cn } from './cn';

const OUTCOMES = {
  pass: { Icon: Check, label: 'Passed', colour: 'text-pass', tone: 'pass' },
  fail: { Icon: X, label: 'Failed', colour: 'text-fail', tone: 'fail' },
  error: { Icon: TriangleAlert, label: 'Errored', colour: 'text-error', tone: 'error' },
  pending: { Icon: CircleDashed, label: 'Pending', colour: 'text-muted', tone: 'neutral' },
  running: { Icon: LoaderCircle, label: 'Running', colour: 'text-accent animate-spin', tone: 'accent' },
} as const;

export type OutcomeKind = keyof typeof OUTCOMES;

interface OutcomeIconProps {
  outcome: OutcomeKind;
  /** Where the text beside it already says the same. */
  decorative?: boolean;
  className?: string;
}

export function OutcomeIcon({ outcome, decorative, className }: OutcomeIconProps): ReactNode {
  const { Icon, label, colour } = OUTCOMES[outcome];
  const name = decorative ? {} : { role: 'img', 'aria-label': label };
  return <Icon strokeWidth={2.5} className={cn(colour, className)} {...name} />;
}

export function OutcomeBadge({ outcome, children }: { outcome: OutcomeKind; children?: ReactNode }): ReactNode {
  return (
    <Badge tone={OUTCOMES[outcome].tone}>
      <OutcomeIcon outcome={outcome} decorative />
      {children ?? OUTCOMES[outcome].label}
    </Badge>
  );
}
