// Whoever may read a version may read its audits, but for which tasks of a hidden split they name.
import { auditEntrySchema, type Audit, type AuditEntry } from '@/lib/core/api/audits';
import type { AuditReport, TaskKey } from '@/lib/core/audit';
import type { Caller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import type { Ref } from '@/lib/core/names';
import { judgesOf } from '@/lib/core/scoring';
import { isUnderWay } from '@/lib/core/under-way';
import { db, type Row } from '@/lib/infra/db';
import { maintains, seesTasks } from '../access';
import { shownEndpoint, verifiedEndpoints } from '../models/endpoints';
import {
  findEnvironment,
  findVersion,
  toResolved,
  type OwnedEnvironment,
  type ResolvedVersion,
} from '../registry/resolve';
import { storedJudges } from './judges';
import { LIGHT, requestAudit } from './queueing';
import { storedReport } from './standing';
import { summaryOf } from './summaries';

export type AuditRow = Omit<Row.Audit, keyof typeof LIGHT>;

export async function auditedVersion(
  caller: Caller,
  ref: Ref,
): Promise<{ environment: OwnedEnvironment; version: ResolvedVersion }> {
  const environment = await findEnvironment(caller, ref);
  const version = toResolved(environment, await findVersion(environment, ref.version));
  if (!environment.resultsOnly) return { environment, version };
  throw new HubError('invalid_state', `${version.ref} holds only imported results, and has no scorer to audit.`);
}

export function readableSplits(caller: Caller, { splits, environment }: ResolvedVersion): string[] {
  return splits.filter((split) => seesTasks(caller, environment, split)).map(({ name }) => name);
}

/** Newest first. */
export function auditsOf(versionId: string): Promise<AuditRow[]> {
  return db().audit.findMany({ where: { versionId }, omit: LIGHT, orderBy: { number: 'desc' } });
}

export function numbered(audits: AuditRow[], number: number, { ref }: ResolvedVersion): AuditRow {
  const audit = audits.find((each) => each.number === number);
  if (audit) return audit;
  throw new HubError('not_found', `${ref} has no audit ${number}. \`envhub audit ${ref}\` lists them.`);
}

export async function reportOf({ id }: AuditRow): Promise<AuditReport | null> {
  const row = await db().audit.findUnique({ where: { id }, select: { report: true } });
  return row?.report ? storedReport(row.report) : null;
}

function redacted(report: AuditReport, caller: Caller, version: ResolvedVersion): AuditReport {
  const readable = readableSplits(caller, version);
  if (readable.length === version.splits.length) return report;
  const shown = ({ split }: TaskKey): boolean => readable.includes(split);
  return {
    ...report,
    faults: report.faults.filter(shown),
    // To name a task that two splits share would tell what the hidden one holds.
    findings: report.findings.map((finding) => ({
      ...finding,
      tasks: finding.check === 'split_overlap' ? [] : finding.tasks.filter(shown),
    })),
  };
}

/** Whether its judges' addresses, and their providers' own words, are the caller's to read. */
export function paidFor(caller: Caller, { payerId }: AuditRow): boolean {
  return payerId !== null && maintains(caller, payerId);
}

function entryOf(caller: Caller, row: AuditRow, version: ResolvedVersion, verified: Set<string>): AuditEntry {
  const maintainer = maintains(caller, version.environment.namespaceId);
  const named = judgesOf(version.manifest.scoring);
  return auditEntrySchema.parse({
    ...row,
    judges: storedJudges(row).map((judge, index) => ({
      ...shownEndpoint(judge, paidFor(caller, row), verified),
      verified: verified.has(judge.baseUrl),
      standard: judge.model === named[index],
    })),
    usage: {
      calls: row.judgeCalls,
      inputTokens: Number(row.inputTokens),
      outputTokens: Number(row.outputTokens),
      costUsd: row.costUsd,
    },
    // A provider's or a sandbox's message may quote a task.
    error: row.error && (maintainer ? row.error : 'Its maintainers can see the cause.'),
    queuedAt: row.queuedAt.toISOString(),
    startedAt: row.startedAt?.toISOString() ?? null,
    finishedAt: row.finishedAt?.toISOString() ?? null,
  });
}

export async function describeAudit(caller: Caller, version: ResolvedVersion, number?: number): Promise<Audit> {
  const [audits, verified] = await Promise.all([auditsOf(version.id), verifiedEndpoints()]);
  const standing = audits.find((audit) => audit.standing);
  const shown = number === undefined ? standing : numbered(audits, number, version);
  const report = shown && (await reportOf(shown));
  const tasks = version.splits.reduce((sum, split) => sum + split.tasks, 0);
  const maintainer = maintains(caller, version.environment.namespaceId);
  return {
    ref: version.ref,
    number: report ? shown.number : null,
    status: (audits.findLast(isUnderWay) ?? audits[0])?.status ?? 'failed',
    ...(report
      ? redacted(report, caller, version)
      : { verdict: 'unchecked', tasks, sampled: 0, episodes: 0, checks: [], findings: [], faults: [] }),
    summary: summaryOf(audits, verified),
    standing: standing?.number ?? null,
    history: audits.map((audit) => entryOf(caller, audit, version, verified)),
    maintainer,
  };
}

/** Someone now waits for it, so an audit that the hub has not got to, or runs in the background, is brought forward. */
export async function getAudit(caller: Caller, ref: Ref, number?: number): Promise<Audit> {
  const { environment, version } = await auditedVersion(caller, ref);
  const audits = await auditsOf(version.id);
  const behind = audits.length === 0 || audits.some((audit) => audit.background && isUnderWay(audit));
  if (behind && !environment.takenDownAt) await requestAudit(version.id, { reason: 'publish' });
  return describeAudit(caller, version, number);
}
