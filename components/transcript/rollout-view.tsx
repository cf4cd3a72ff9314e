import type { ReactNode } from 'react';
import { getRolloutImage, type ArtifactPreview } from '@/lib/core/api/artifacts';
import type { Flagged } from '@/lib/core/api/flags';
import { operationUrl } from '@/lib/core/api/operation';
import type { Rollout, RunSummary } from '@/lib/core/api/runs';
import { expiryText } from '@/lib/core/run-text';
import { CaseCard } from '../flags/case-card';
import { Card, CardBody, CardHeader } from '../ui/card';
import { Summary } from '../ui/summary';
import { RolloutSourceNotice } from '../versions/rollout-source';
import { Conversation } from './conversation';
import { Left } from './left';
import type { PictureUrl } from './pictures';
import { Verdict } from './verdict';

function whyEmpty({ status, transcriptExpiredAt }: Rollout): string {
  if (transcriptExpiredAt) return expiryText(transcriptExpiredAt);
  if (status === 'running') return 'Messages appear here as they are saved.';
  return status === 'pending' || status === 'queued'
    ? 'It has not started.'
    : 'These results came without transcripts.';
}

/** The verdict and why, what the agent left, then the conversation. */
export function RolloutView({
  rollout,
  run,
  artifacts,
  flagged,
  anchor,
}: {
  rollout: Rollout;
  run: RunSummary;
  artifacts: ArtifactPreview[];
  flagged: Flagged;
  anchor: string;
}): ReactNode {
  const { events, abandonedEvents } = rollout;
  const urlOf: PictureUrl = ({ hash }) => operationUrl(getRolloutImage, { id: rollout.id, hash });
  return (
    <div className="min-w-0 space-y-4">
      <RolloutSourceNotice id={rollout.id} source={rollout.source} />
      <Verdict rollout={rollout} uploaded={run.origin === 'upload'} />
      <CaseCard flagged={flagged} anchor={anchor} />
      <Left id={rollout.id} artifacts={artifacts} />
      <Card>
        <CardHeader title="Conversation" />
        {events.some(({ type }) => type === 'message') ? (
          <Conversation events={events} urlOf={urlOf} anchor={anchor} />
        ) : (
          <CardBody className="text-muted">{whyEmpty(rollout)}</CardBody>
        )}
      </Card>
      {abandonedEvents.length > 0 && (
        <details>
          <Summary>Earlier attempts, which were interrupted and do not count</Summary>
          <Card className="mt-2">
            <Conversation events={abandonedEvents} urlOf={urlOf} anchor={`${anchor}-earlier-`} />
          </Card>
        </details>
      )}
    </div>
  );
}
