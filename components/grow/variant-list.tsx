import type { ReactNode } from 'react';
import type { Attempt, Growth, Variant } from '@/lib/core/api/growths';
import { formatPercent } from '@/lib/core/format';
import { passesOf, variantState } from '@/lib/core/growth-text';
import { jsonText } from '@/lib/core/json';
import { parseRef } from '@/lib/core/names';
import { promptText } from '@/lib/core/task';
import { taskHref } from '../environment/links';
import { Badge } from '../ui/badge';
import { Checkbox } from '../ui/input';
import { Link } from '../ui/link';
import { Summary } from '../ui/summary';

const TONES = { pending: 'neutral', rejected: 'fail', passed: 'pass' } as const;

function Replies({ label, attempts }: { label: string; attempts: Attempt[] }): ReactNode {
  if (attempts.length === 0) return null;
  return (
    <details className="text-xs">
      <Summary className="py-1">
        {passesOf(attempts)} of {attempts.length} {label}
      </Summary>
      <ol className="space-y-1.5 py-1">
        {attempts.map(({ passed, reply }, index) => (
          <li key={index} className="flex items-start gap-2">
            <Badge tone={passed ? 'pass' : 'fail'}>{passed ? 'Pass' : 'Fail'}</Badge>
            <span className="user-text min-w-0">{reply}</span>
          </li>
        ))}
      </ol>
    </details>
  );
}

function Item({ growth, variant }: { growth: Growth; variant: Variant }): ReactNode {
  const { number, status, parent, direction, task, reason, accepted } = variant;
  const parentHref = taskHref(parseRef(growth.environment), { id: parent.id, split: growth.split });
  return (
    <li className="space-y-1.5 px-4 py-3">
      <div className="flex flex-wrap items-center gap-2 font-medium">
        {status === 'passed' ? (
          <Checkbox name="variant" value={number} defaultChecked label={`Variant ${number}`} />
        ) : (
          <span>Variant {number}</span>
        )}
        <Badge tone={TONES[status]}>{variantState(variant)}</Badge>
        {accepted && <Badge tone="outline">Accepted</Badge>}
        <span className="text-muted text-xs font-normal">
          Model-generated, {direction} than{' '}
          <Link href={parentHref} className="link">
            {parent.id}
          </Link>{' '}
          at {formatPercent(parent.rate)}
        </span>
      </div>
      {task && (
        <>
          <p className="user-text">{promptText(task.prompt)}</p>
          <p className="user-text">
            <span className="text-muted">Answer:</span> {jsonText(task.answer)}
          </p>
        </>
      )}
      {reason && <p className="user-text text-muted border-l-2 pl-2">{reason}</p>}
      <div>
        <Replies label="independent attempts agree" attempts={variant.attempts} />
        <Replies label={`trials by ${growth.models.setup} pass`} attempts={variant.trials} />
      </div>
    </li>
  );
}

export function VariantList({
  label,
  growth,
  variants,
}: {
  label: string;
  growth: Growth;
  variants: Variant[];
}): ReactNode {
  if (variants.length === 0) return null;
  return (
    <section aria-label={label} className="space-y-2">
      <h2 className="font-semibold">{label}</h2>
      <ul className="bg-surface divide-y rounded-lg border">
        {variants.map((variant) => (
          <Item key={variant.number} growth={growth} variant={variant} />
        ))}
      </ul>
    </section>
  );
}
