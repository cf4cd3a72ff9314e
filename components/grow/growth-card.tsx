import type { ReactNode } from 'react';
import { gateSchema, type Growth } from '@/lib/core/api/growths';
import { bandRange } from '@/lib/core/band-text';
import { plural } from '@/lib/core/format';
import { GATE_NAMES, spendingText } from '@/lib/core/growth-text';
import { WorkBadge } from '../runs/status-badge';
import { Card, CardBody, CardHeader } from '../ui/card';
import { Link } from '../ui/link';
import { Notice } from '../ui/notice';
import { Progress } from '../ui/progress';
import { Stat, Stats } from '../ui/stat';
import { Time } from '../ui/time';
import { GrowthControls } from './actions';

/** With `href` it is a line of a list, and leads to the whole. */
export function GrowthCard({ growth, href }: { growth: Growth; href?: string }): ReactNode {
  const { status, models, variants, message, environment, split, band, actor, createdAt } = growth;
  const title = `${plural(variants.total, 'variant')} by ${models.proposer}`;
  return (
    <Card>
      <CardHeader
        title={
          href ? (
            <Link href={href} className="link">
              {title}
            </Link>
          ) : (
            title
          )
        }
        description={
          <>
            From &ldquo;{split}&rdquo; of {environment}, for {models.setup} at {bandRange(band)}. Started by{' '}
            <bdi>{actor}</bdi> <Time value={createdAt} />
          </>
        }
        actions={
          <>
            <WorkBadge status={status} />
            <GrowthControls growth={growth} />
          </>
        }
      />
      {!href && (
        <Stats className="rounded-none border-0 border-b">
          {gateSchema.options.map((gate) => (
            <Stat key={gate} label={GATE_NAMES[gate]} value={variants.rejected[gate]} hint="Stopped here" />
          ))}
          <Stat label="Passed" value={variants.passed} hint="Every gate" />
        </Stats>
      )}
      <CardBody className="space-y-3 py-2.5">
        {variants.pending > 0 && (
          <Progress label="Variants decided" value={variants.total - variants.pending} max={variants.total} />
        )}

        <p className="text-muted text-xs">
          {variants.passed} passed · {growth.agree} of {growth.attempts} attempts by {models.checker} must agree ·{' '}
          {spendingText(growth)}
        </p>
        {message && <Notice tone="warning">{message}</Notice>}
      </CardBody>
    </Card>
  );
}
