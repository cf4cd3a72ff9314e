// An audit's report as text, the same for a folder and for a version on the hub.
import type { Audit } from '@/lib/core/api/audits';
import type { AuditReport, Finding } from '@/lib/core/audit';
import { judgeText, overturnedText, progressText, reasonText, usageText } from '@/lib/core/audit-status';
import { verdictSentence } from '@/lib/core/audit-text';
import { formatCount } from '@/lib/core/format';
import { excerpt } from '@/lib/core/text';
import { isUnderWay } from '@/lib/core/under-way';
import { minute, table } from './output';

const TASKS_NAMED = 8;
const STATUSES = { passed: 'passed', failed: 'FAILED', unchecked: 'unchecked', not_applicable: 'does not apply' };

function describeFinding({ severity, message, fix, tasks }: Finding): string {
  const ids = tasks.slice(0, TASKS_NAMED).map(({ split, id }) => `${split}/${excerpt(id, 60)}`);
  return [
    `${severity === 'flaw' ? 'Flaw' : 'Note'}: ${message}`,
    `  Fix: ${fix}`,
    ...(ids.length > 0 ? [`  Tasks: ${ids.join(', ')}${tasks.length > ids.length ? ' and more' : ''}`] : []),
  ].join('\n');
}

/** The verdict comes last, where a terminal leaves it in view. */
export function describeReport(name: string, report: AuditReport): string {
  const rows = report.checks.map(({ name: check, status, tasks, hits, note }) => [
    check,
    STATUSES[status],
    ...[tasks, hits].map((count) => (tasks > 0 ? formatCount(count) : '')),
    note ?? '',
  ]);
  return [
    table(['CHECK', 'RESULT', 'TASKS', 'HITS', ''], rows),
    ...report.findings.map(describeFinding),
    `${name} is ${report.verdict}. ${verdictSentence(report)}`,
  ].join('\n\n');
}

export function describeAudit(audit: Audit): string {
  const { ref, number, standing, summary, history } = audit;
  const entry = history.find((each) => each.number === number);
  const open = history.findLast(isUnderWay);
  const rows = history.map((each) => [
    String(each.number),
    `${each.verdict ?? each.status}${each.number === standing ? ' (stands)' : ''}`,
    minute(each.queuedAt),
    [reasonText(each), each.error].filter(Boolean).join('. '),
  ]);
  return [
    (history.length > 1 || audit.status === 'failed') && `${table(['AUDIT', 'RESULT', 'QUEUED (UTC)', 'WHY'], rows)}\n`,
    entry
      ? describeReport(number === standing ? ref : `By audit ${number}, ${ref}`, audit)
      : `${ref} has no report yet.`,
    entry?.judges.length && `Judged by ${entry.judges.map(judgeText).join(' and ')}: ${usageText(entry.usage)}.`,
    number === standing && summary.overturned > 0 && overturnedText(summary.overturned),
    standing !== null && number !== standing && `Its verdict is ${summary.verdict}, by audit ${standing}.`,
    number === standing &&
      history.some((each) => each.verdict && each.number > (standing ?? Infinity)) &&
      `A later audit found no flaw, and does not clear audit ${standing}.`,
    open && `Audit ${open.number} is ${open.status}. ${progressText(open)} Add --wait to wait for it.`,
  ]
    .filter(Boolean)
    .join('\n');
}
