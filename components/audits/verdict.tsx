// A version's verdict, wherever the version is shown. Verdicts differ in shape as well as colour.
import { LoaderCircle, ShieldCheck, ShieldQuestionMark, ShieldX } from 'lucide-react';
import type { ReactNode } from 'react';
import type { AuditSummary } from '@/lib/core/api/registry';
import { caveatsOf, overturnedText } from '@/lib/core/audit-status';
import { environmentHref, type Place } from '../environment/links';
import { Badge } from '../ui/badge';
import { Link } from '../ui/link';
import { Notice } from '../ui/notice';

export const VERDICTS = {
  sound: { Icon: ShieldCheck, label: 'Sound', tone: 'pass', colour: 'text-pass' },
  flawed: { Icon: ShieldX, label: 'Flawed', tone: 'fail', colour: 'text-fail' },
  unchecked: { Icon: ShieldQuestionMark, label: 'Unchecked', tone: 'neutral', colour: 'text-muted' },
} as const;

interface VerdictProps {
  place: Place;
  /** Null for an environment that holds only results. */
  audit: AuditSummary | null | undefined;
}

export function VerdictBadge({ place, audit }: VerdictProps): ReactNode {
  if (!audit) return null;
  const { Icon, label, tone } = VERDICTS[audit.verdict];
  const caveats = caveatsOf(audit);
  const first = audit.underWay && !audit.audited;
  return (
    <Link href={environmentHref(place, 'audit')} className="relative flex min-h-6 items-center">
      <Badge tone={caveats.length > 0 && audit.verdict === 'sound' ? 'error' : tone} className="hover:underline">
        {first ? <LoaderCircle /> : <Icon />}
        <span className="sr-only">Audit: </span>
        {first ? 'Unchecked, auditing' : [label, ...caveats, ...(audit.underWay ? ['auditing again'] : [])].join(', ')}
      </Badge>
    </Link>
  );
}

export function meaningOf({ verdict, audited, underWay, overturned, customJudge }: AuditSummary): string {
  if (!audited) return underWay ? 'Its audit is under way.' : 'No audit of this version has been completed.';
  if (verdict === 'flawed') return 'The audit found a flaw in this version, so its scores may not mean what they seem.';
  return [
    verdict === 'sound'
      ? 'Its reference passes, and the cheats that the audit tried fail.'
      : "Some of the audit's checks could not run. Those that did found no flaw.",
    ...(overturned > 0 ? [overturnedText(overturned)] : []),
    ...(customJudge ? ["That rests on a judge at an endpoint which this hub's admin has not verified."] : []),
  ].join(' ');
}

/** For pages that show scores. A sound version with no caveat needs no more than its badge. */
export function AuditNotice({ place, audit }: VerdictProps): ReactNode {
  if (!audit || (audit.verdict === 'sound' && caveatsOf(audit).length === 0)) return null;
  const doubted = audit.verdict === 'flawed' || audit.overturned > 0;
  const link = (
    <Link href={environmentHref(place, 'audit')} className="link">
      See the audit
    </Link>
  );
  return (
    <Notice tone={doubted ? 'warning' : 'info'} action={link}>
      <span className="font-medium">{VERDICTS[audit.verdict].label}.</span> {meaningOf(audit)}
    </Notice>
  );
}
