// The verdicts of many versions at once, for lists and headers. Nothing here checks access.
import type { AuditSummary } from '@/lib/core/api/registry';
import { verdictSchema } from '@/lib/core/audit';
import { isUnderWay } from '@/lib/core/under-way';
import { Prisma, type Row } from '@/lib/infra/db';
import { listOf, readRows } from '@/lib/infra/reads';
import { verifiedEndpoints } from '../models/endpoints';
import { storedJudges } from './judges';

type Facts = Pick<Row.Audit, 'status' | 'verdict' | 'standing' | 'judges'>;

export function summaryOf(audits: readonly Facts[], verified: ReadonlySet<string>): AuditSummary {
  const standing = audits.find((audit) => audit.standing);
  const verdict = verdictSchema.parse(standing?.verdict ?? 'unchecked');
  return {
    verdict,
    audited: standing !== undefined,
    underWay: audits.some(isUnderWay),
    overturned: verdict === 'flawed' ? 0 : audits.filter((audit) => audit.verdict === 'flawed').length,
    customJudge: standing ? storedJudges(standing).some(({ baseUrl }) => !verified.has(baseUrl)) : false,
  };
}

export async function auditSummaries(versionIds: string[]): Promise<(versionId: string) => AuditSummary> {
  const audits = await readRows<Facts & { versionId: string }>(Prisma.sql`
    SELECT "versionId", status, verdict, standing, judges FROM "Audit" WHERE "versionId" = ANY(${listOf(versionIds)})`);
  const verified = audits.some((audit) => storedJudges(audit).length > 0)
    ? await verifiedEndpoints()
    : new Set<string>();
  const byVersion = new Map<string, Facts[]>();
  for (const audit of audits) byVersion.set(audit.versionId, [...(byVersion.get(audit.versionId) ?? []), audit]);
  return (versionId) => summaryOf(byVersion.get(versionId) ?? [], verified);
}
