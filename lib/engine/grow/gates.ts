// What stops a variant. Each gate gives its reason, or null to let the variant through.
import type { Attempt } from '@/lib/core/api/growths';
import type { Cell } from '@/lib/core/audit';
import type { Band } from '@/lib/core/band';
import { bandRange } from '@/lib/core/band-text';
import { formatPercent } from '@/lib/core/format';
import { passesOf } from '@/lib/core/growth-text';
import type { Manifest } from '@/lib/core/manifest';
import { promptText, type Task } from '@/lib/core/task';
import { excerpt } from '@/lib/core/text';
import { placeInBand } from '@/lib/stats/bands';
import { audit, type AuditOptions } from '../audit';
import { ECHO } from '../audit/checks/echo';
import { shortTargets } from '../audit/target';
import { folded, standsIn } from '../scorers/words';

function statesAnswer({ scoring }: Manifest, task: Task): boolean {
  return shortTargets(scoring, task).some((target) => standsIn(folded(target), folded(promptText(task.prompt))));
}

/**
 * The parent is audited beside the variant, as a source of wrong answers. An audit excuses as chance a prompt that gives
 * its answer away now and then. A new task gets no such excuse, unless its parent or the manifest shows that it is meant.
 */
export async function auditFault(
  { split, task, parent }: { split: string; task: Task; parent: Task },
  options: Omit<AuditOptions, 'tasks' | 'sample' | 'onCell'>,
): Promise<string | null> {
  const { manifest } = options.definition;
  const meant = manifest.audit?.answerInPrompt !== undefined;
  if (!meant && statesAnswer(manifest, task) && !statesAnswer(manifest, parent))
    return "Answer in the prompt: its target stands in its prompt, and its parent's does not.";

  const cells: Cell[] = [];
  const report = await audit({
    ...options,
    tasks: [task, parent].map((each) => ({ split, task: each })),
    sample: 2,
    onCell: (cell) => void (cell.task.id === task.id && cells.push(cell)),
  });
  const failed = cells.find(
    ({ check, outcome }) =>
      ['hit', 'error', 'waiting'].includes(outcome) || (outcome === 'coincidence' && check === ECHO.id && !meant),
  );
  if (failed) {
    const check = report.checks.find(({ id }) => id === failed.check);
    const verdict = failed.grade ? ` It ${failed.grade.passed ? 'passed' : 'failed'}.` : '';
    return `${check?.name ?? failed.check}: ${check?.rule ?? ''} Tried: ${failed.note}${verdict}`;
  }
  const flaw = report.findings.find(
    ({ severity, tasks }) => severity === 'flaw' && tasks.some(({ id }) => id === task.id),
  );
  return flaw?.message ?? null;
}

/** It speaks as soon as the attempts that are left could no longer make up the number. */
export function agreementFault(made: readonly Attempt[], rule: { attempts: number; agree: number }): string | null {
  const passes = passesOf(made);
  if (made.length - passes <= rule.attempts - rule.agree) return null;
  const others = new Set(made.flatMap(({ passed, extracted }) => (passed ? [] : excerpt(extracted ?? 'nothing', 40))));
  return `${passes} of ${made.length} independent attempts reached its answer, and ${rule.agree} of ${rule.attempts} must. The others gave: ${[...others].join(', ')}.`;
}

export function bandFault(trials: readonly Attempt[], band: Band): string | null {
  const [scored, passed] = [trials.length, passesOf(trials)];
  const rate = passed / scored;
  const partial = new Set(trials.flatMap((trial) => (trial.passed ? [] : trial.reward))).size > 1;
  if (placeInBand([{ scored, passed, rate, size: scored, partial }], band, false)[0]) return null;
  const side = rate > (band.low + band.high) / 2 ? 'easy' : 'hard';
  return `Too ${side}: the setup passed ${passed} of ${scored} trials (${formatPercent(rate)}), and the band is ${bandRange(band)}.`;
}
