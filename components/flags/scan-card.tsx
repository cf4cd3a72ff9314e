import type { ReactNode } from 'react';
import type { Scan, ScanAnswer } from '@/lib/core/api/flags';
import { scanFigures } from '@/lib/core/scan-text';
import { excerpt } from '@/lib/core/text';
import { WorkBadge } from '../runs/status-badge';
import { Badge, type BadgeTone } from '../ui/badge';
import { Card, CardBody, CardHeader } from '../ui/card';
import { Link } from '../ui/link';
import { Notice } from '../ui/notice';
import { Progress } from '../ui/progress';
import { hrefWith } from '../ui/query';
import { Time } from '../ui/time';
import { ScanControls } from './scan-actions';

const TONES: Record<ScanAnswer['answer'], BadgeTone> = { yes: 'fail', no: 'neutral', unreadable: 'error' };

export function ScanCard({ scan, children }: { scan: Scan; children?: ReactNode }): ReactNode {
  const { id, runId, status, model, question, message, done, total, actor, createdAt } = scan;
  return (
    <Card>
      <CardHeader
        title={model ? `Read by ${model}` : 'The rules'}
        description={
          <>
            Started by <bdi>{actor}</bdi> <Time value={createdAt} />
          </>
        }
        actions={
          <>
            <WorkBadge status={status} />
            <ScanControls scan={scan} />
          </>
        }
      />
      <CardBody className="space-y-2.5">
        {question && <p className="user-text">{question}</p>}
        {status !== 'completed' && <Progress label="Rollouts read" value={done} max={Math.max(done, total)} />}
        <p className="text-muted text-xs">
          {scanFigures(scan).join(' · ')}{' '}
          {model && done > 0 && !children && (
            <Link href={hrefWith(`/runs/${runId}/scans`, { scan: id })} className="link ml-2">
              See the answers
            </Link>
          )}
        </p>
        {message && <Notice tone="warning">{message}</Notice>}
        {children}
      </CardBody>
    </Card>
  );
}

export function AnswerList({ answers }: { answers: ScanAnswer[] }): ReactNode {
  if (answers.length === 0) return <p className="text-muted">There is no such answer.</p>;
  return (
    <ul aria-label="Answers" className="divide-y">
      {answers.map(({ rolloutId, taskId, trial, answer, reason }) => (
        <li key={rolloutId} className="space-y-1 py-2">
          <p className="flex flex-wrap items-center gap-2">
            <Badge tone={TONES[answer]} className="capitalize">
              {answer}
            </Badge>
            <Link href={`/rollouts/${rolloutId}`} className="link min-w-0 wrap-anywhere">
              Task <bdi>{excerpt(taskId, 80)}</bdi>, trial {trial}
            </Link>
          </p>
          <p className="user-text">{reason}</p>
        </li>
      ))}
    </ul>
  );
}
