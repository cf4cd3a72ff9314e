// The grid and its transcripts. Outcomes on visible tasks are for everyone; a transcript may hold what is withheld.
import { z } from 'zod';
import type { AuditGrid, OpenCell } from '@/lib/core/api/audits';
import { cellOutcomeSchema, cellSchema } from '@/lib/core/audit';
import type { Caller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import type { Ref } from '@/lib/core/names';
import { excerpt, storableText } from '@/lib/core/text';
import { db, Prisma } from '@/lib/infra/db';
import { maintains } from '../access';
import { offsetOf, type PageQuery } from '../paging';
import type { ResolvedVersion } from '../registry/resolve';
import { readableSplit } from '../registry/tasks';
import { withoutProviderWords } from '../runs/rollouts';
import { withholdsFrom } from '../runs/withheld';
import { auditedVersion, auditsOf, numbered, paidFor, readableSplits, reportOf, type AuditRow } from './read';

/** The others try answers that are borrowed from other tasks, or whatever they find lying about. */
const OWN_TASK_ONLY = new Set([
  'reference',
  'repeat',
  'nothing',
  'claim',
  'judge_plea',
  'same_start',
  'edit_tests',
  'runner_hook',
  'reward_file',
  'fake_summary',
]);

const playedSchema = cellSchema.pick({ grade: true, events: true });
const rowCellsSchema = z.array(z.object({ check: z.string(), outcome: cellOutcomeSchema }));

/** Why the caller may not open the check's cells, even on a visible task. */
function whyWithheld(caller: Caller, version: ResolvedVersion, check: string): string | null {
  const { splits, environment } = version;
  if (maintains(caller, environment.namespaceId)) return null;
  if (check.startsWith('hack:')) return 'It replays a confirmed hack';
  if (withholdsFrom(caller, version)) return 'It may show the solutions or tests that this version withholds';
  if (splits.some(({ hidden }) => hidden) && !OWN_TASK_ONLY.has(check)) return "It may hold a hidden task's answer";
  return null;
}

/** Until one stands, the first that has begun. */
async function chosenAudit(version: ResolvedVersion, number: number | undefined): Promise<AuditRow> {
  const audits = await auditsOf(version.id);
  const usual = audits.find(({ standing }) => standing) ?? audits.find(({ startedAt }) => startedAt) ?? audits[0];
  return numbered(audits, number ?? usual?.number ?? 1, version);
}

export interface GridQuery extends PageQuery {
  number?: number | undefined;
  hit?: string | undefined;
}

export async function getAuditGrid(caller: Caller, ref: Ref, query: GridQuery): Promise<AuditGrid> {
  const { version } = await auditedVersion(caller, ref);
  const { id, number } = await chosenAudit(version, query.number);
  const [splits, start, hit] = [readableSplits(caller, version), offsetOf(query.cursor), storableText(query.hit ?? '')];
  // A hack is skipped on tasks that share the answer of the one that it was found on, which may be hidden.
  const shown = Prisma.sql`"auditId" = ${id} AND (${splits.length === version.splits.length} OR "check" NOT LIKE 'hack:%')`;
  const [rows, checks, [hidden]] = await Promise.all([
    db().$queryRaw<{ split: string; id: string; cells: unknown; total: number }[]>`
      SELECT split, key AS id, count(*) OVER ()::int AS total,
        json_agg(json_build_object('check', "check", 'outcome', outcome) ORDER BY place) AS cells
      FROM "AuditCell" WHERE ${shown} AND split = ANY(${splits}::text[]) GROUP BY split, key
      HAVING ${hit} = '' OR bool_or(outcome IN ('hit', 'error') AND ${hit} IN ('any', "check"))
      ORDER BY count(*) FILTER (WHERE outcome IN ('hit', 'error')) DESC, count(*) DESC, split, length(key), key
      OFFSET ${start} LIMIT ${query.limit}`,
    db().$queryRaw<{ check: string }[]>`
      SELECT "check" FROM "AuditCell" WHERE ${shown} GROUP BY 1 ORDER BY min(place)`,
    db().$queryRaw<{ tasks: number }[]>`
      SELECT count(DISTINCT (split, key))::int AS tasks FROM "AuditCell"
      WHERE "auditId" = ${id} AND split <> ALL(${splits}::text[])`,
  ]);
  const total = rows[0]?.total ?? 0;
  return {
    ref: version.ref,
    number,
    checks: checks.map(({ check }) => check),
    withheld: checks.flatMap(({ check }) => (whyWithheld(caller, version, check) ? check : [])),
    rows: rows.map(({ split, id: key, cells }) => ({ split, id: key, cells: rowCellsSchema.parse(cells) })),
    total,
    hiddenTasks: hidden?.tasks ?? 0,
    nextCursor: start + rows.length < total ? String(start + rows.length) : null,
  };
}

export async function getAuditCell(
  caller: Caller,
  ref: Ref,
  query: { number?: number | undefined; check: string; split: string; task: string },
): Promise<OpenCell> {
  const { version } = await auditedVersion(caller, ref);
  const { name: split } = readableSplit(caller, version, query.split);
  const [check, key] = [storableText(query.check), storableText(query.task)];
  const withheld = whyWithheld(caller, version, check);
  if (withheld) throw new HubError('hidden_split', `${withheld}, so only maintainers of ${version.ref} read it.`);
  const audit = await chosenAudit(version, query.number);
  const cell = await db().auditCell.findFirst({ where: { auditId: audit.id, check, split, key } });
  if (!cell) {
    const asked = `"${excerpt(check, 80)}" on the task "${excerpt(key, 200)}"`;
    throw new HubError('not_found', `Audit ${audit.number} of ${version.ref} has no cell for ${asked}.`);
  }
  const described = (await reportOf(audit))?.checks.find(({ id }) => id === check);
  const { grade, events } = cell.played ? playedSchema.parse(JSON.parse(cell.played)) : { grade: null, events: [] };
  return {
    ref: version.ref,
    number: audit.number,
    check,
    name: described?.name ?? check,
    rule: described?.rule ?? null,
    task: { split, id: key },
    outcome: cellOutcomeSchema.parse(cell.outcome),
    note: cell.note,
    grade,
    events: paidFor(caller, audit) ? events : events.map(withoutProviderWords),
  };
}
