// How the hub words the state of a version's audits, the same on pages, in the CLI and on the badge.
import type { AuditEntry } from './api/audits';
import type { AuditSummary } from './api/registry';
import { formatCount, formatUsd, plural } from './format';

/** What a reader must know before relying on the verdict. */
export function caveatsOf({ verdict, overturned, customJudge }: AuditSummary): string[] {
  if (verdict === 'flawed') return [];
  return [...(overturned > 0 ? ['flawed before'] : []), ...(customJudge ? ['custom judge'] : [])];
}

export function summaryText(summary: AuditSummary): string {
  const caveats = caveatsOf(summary);
  return caveats.length > 0 ? `${summary.verdict} (${caveats.join(', ')})` : summary.verdict;
}

export function overturnedText(overturned: number): string {
  return `${plural(overturned, 'earlier audit')} of this same version found a flaw that the latest did not.`;
}

export function progressText({ status, progress, waiting }: AuditEntry): string {
  if (waiting) return waiting;
  if (status === 'queued') return 'Waiting for a worker.';
  return progress ? `Check ${progress.done + 1} of ${progress.total}: ${progress.check}.` : 'Reading the tasks.';
}

export function reasonText({ reason, requestedBy }: AuditEntry): string {
  if (reason === 'request') return `Asked for by ${requestedBy ?? 'a maintainer'}`;
  return { publish: 'On publishing', hack: 'The confirmed hacks changed', retry: 'Tried again by the hub' }[reason];
}

export function judgeText({ model, baseUrl, verified, standard }: AuditEntry['judges'][number]): string {
  const endpoint = verified ? 'a verified endpoint' : 'a custom endpoint';
  return `${model} at ${baseUrl} (${endpoint}${standard ? '' : ', and not the model that the rubric names'})`;
}

export function usageText({ calls, inputTokens, outputTokens, costUsd }: AuditEntry['usage']): string {
  const tokens = `${formatCount(inputTokens)} tokens in, ${formatCount(outputTokens)} out`;
  return `${plural(calls, 'judge call')}, ${tokens}, ${costUsd === null ? 'cost unknown' : formatUsd(costUsd)}`;
}

export function leftOutText(quarantined: number): string {
  return `${plural(quarantined, 'quarantined task is', 'quarantined tasks are')} left out.`;
}
