// The verdict and what it rests on, an audit that is under way, and the history.
import { LoaderCircle } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Audit, AuditEntry } from '@/lib/core/api/audits';
import { judgeText, progressText, reasonText, usageText } from '@/lib/core/audit-status';
import { verdictSentence } from '@/lib/core/audit-text';
import { formatCount, formatSeconds, plural } from '@/lib/core/format';
import { isUnderWay } from '@/lib/core/under-way';
import { environmentHref, type Place } from '../environment/links';
import { Badge } from '../ui/badge';
import { Card } from '../ui/card';
import { cn } from '../ui/cn';
import { Link } from '../ui/link';
import { Progress } from '../ui/progress';
import { Table, Tbody, Td, Th, Thead, Tr } from '../ui/table';
import { Time } from '../ui/time';
import { VERDICTS } from './verdict';

const ENDINGS = {
  queued: 'Queued',
  running: 'Running',
  completed: 'Completed',
  failed: 'Failed',
  cancelled: 'Cancelled',
};

function Judges({ entry: { judges, usage } }: { entry: AuditEntry }): ReactNode {
  if (judges.length === 0) return null;
  return (
    <p className="text-muted text-xs wrap-anywhere">
      Judged by <bdi>{judges.map(judgeText).join(' and ')}</bdi>: {usageText(usage)}.
    </p>
  );
}

export function VerdictCard({ audit, actions }: { audit: Audit; actions: ReactNode }): ReactNode {
  const { Icon, label, colour } = VERDICTS[audit.verdict];
  const entry = audit.history.find(({ number }) => number === audit.number);
  const took = entry?.startedAt && entry.finishedAt && Date.parse(entry.finishedAt) - Date.parse(entry.startedAt);
  return (
    <Card className="flex flex-wrap items-start gap-x-3 gap-y-3 p-4">
      <Icon className={cn('size-7', colour)} />
      <div className="min-w-0 flex-1 basis-56 space-y-1">
        <h2 className="text-lg/7 font-semibold">{label}</h2>
        <p>
          {entry
            ? verdictSentence(audit)
            : audit.history.some(isUnderWay)
              ? 'There is no report yet.'
              : 'There is no report.'}
        </p>
        {entry?.finishedAt && (
          <p className="text-muted text-xs">
            Audit {entry.number} · {reasonText(entry)} · {plural(audit.episodes, 'episode')}
            {took ? ` in ${formatSeconds(took / 1000)}` : ''} · <Time value={entry.finishedAt} /> ·{' '}
            <Link href="/docs/audits" className="link">
              How audits work
            </Link>
          </p>
        )}
        {entry && <Judges entry={entry} />}
      </div>
      <div className="flex flex-wrap gap-2">{actions}</div>
    </Card>
  );
}

export function UnderWay({ entry, actions }: { entry: AuditEntry; actions: ReactNode }): ReactNode {
  const { number, status, progress } = entry;
  return (
    <Card className="space-y-2.5 px-4 py-3">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <LoaderCircle className="text-accent animate-spin" />
        <p role="status" className="min-w-0 flex-1 basis-48 wrap-anywhere">
          <span className="font-medium">
            Audit {number} is {status}.
          </span>{' '}
          <span className="text-muted">{progressText(entry)}</span>
        </p>
        {actions}
      </div>
      <Progress label="Checks done" value={progress?.done ?? 0} max={progress?.total ?? 1} />
      <Judges entry={entry} />
    </Card>
  );
}

export function History({ place, audit }: { place: Place; audit: Audit }): ReactNode {
  return (
    <Table label="Audits of this version">
      <Thead>
        <Th>Audit</Th>
        <Th>Result</Th>
        <Th>Why</Th>
        <Th numeric className="max-sm:hidden">
          Sample
        </Th>
        <Th numeric className="max-sm:hidden">
          When
        </Th>
      </Thead>
      <Tbody>
        {audit.history.map((entry) => {
          const { number, status, verdict, sample, error } = entry;
          const shown = verdict && VERDICTS[verdict];
          return (
            <Tr key={number} className="align-top">
              <Td>
                <Link href={environmentHref(place, 'audit', { number })} className="link whitespace-nowrap">
                  Audit {number}
                </Link>
              </Td>
              <Td className="whitespace-nowrap">
                <Badge tone={shown?.tone ?? 'outline'} className="max-w-none">
                  {shown && <shown.Icon />} {shown?.label ?? ENDINGS[status]}
                </Badge>
                {number === audit.standing && <span className="text-muted ml-2 text-xs">stands</span>}
              </Td>
              <Td className="wrap-anywhere">
                {reasonText(entry)}
                {error && <p className="text-muted text-xs">{error}</p>}
                <Judges entry={entry} />
              </Td>
              <Td numeric className="max-sm:hidden">
                {sample === null ? 'Usual' : formatCount(sample)}
              </Td>
              <Td numeric className="text-muted max-sm:hidden">
                <Time value={entry.finishedAt ?? entry.queuedAt} />
              </Td>
            </Tr>
          );
        })}
      </Tbody>
    </Table>
  );
}
