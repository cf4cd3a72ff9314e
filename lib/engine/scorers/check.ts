// Faults of scoring that can be found at publish time, before anyone pays for a run.
import { posix } from 'node:path';
import type { Problem } from '@/lib/core/errors';
import { MANIFEST_FILE } from '@/lib/core/manifest';
import { RolloutError } from '@/lib/core/outcome';
import type { ScorerSpec, Scoring } from '@/lib/core/scoring';
import type { Task } from '@/lib/core/task';
import { builtInOf, isBuiltIn } from './built-ins';
import { compilePattern } from './patterns';

const SCRIPT_EXTENSIONS = ['.py', '.ts', '.js'];

function faultOf(attempt: () => unknown): string | null {
  try {
    attempt();
    return null;
  } catch (error) {
    if (error instanceof RolloutError) return error.message;
    throw error;
  }
}

function patternProblems(spec: ScorerSpec): Problem[] {
  if (!isBuiltIn(spec)) return [];
  const patterns = { extract: spec.extract, target: spec.target, pattern: spec.type === 'regex' && spec.pattern };
  return Object.entries(patterns).flatMap(([field, source]) => {
    const message = source && faultOf(() => compilePattern(source));
    return message ? { field, message } : [];
  });
}

function scorerProblems(spec: ScorerSpec, filePaths: string[]): Problem[] {
  if (spec.type === 'regex' && spec.pattern && spec.target) {
    const message = "With a pattern, the task's answer is not read, so target would do nothing.";
    return [...patternProblems(spec), { field: 'target', message, fix: 'Remove one of the two.' }];
  }
  if (spec.type !== 'script') return patternProblems(spec);
  if (!SCRIPT_EXTENSIONS.includes(posix.extname(spec.file))) {
    return [{ field: 'file', message: `"${spec.file}" cannot be run.`, fix: 'Use a .py, .ts or .js file.' }];
  }
  if (filePaths.includes(posix.normalize(spec.file))) return [];
  const fix = 'Add the file or correct the path, and check that it is not ignored.';
  return [{ field: 'file', message: `"${spec.file}" is not among the environment's files.`, fix }];
}

/** Faults of the manifest's `scoring` section. Fields are paths from the manifest's root. */
export function checkScoring({ rubric, pass }: Scoring, filePaths: string[]): Problem[] {
  const judge = rubric.find((spec) => spec.type === 'judge');
  const problems = rubric.flatMap((spec, index): Problem[] => {
    const own = scorerProblems(spec, filePaths);
    if (rubric.findIndex(({ name }) => name === spec.name) < index) {
      own.unshift({ field: 'name', message: `Two scorers are named "${spec.name}".`, fix: 'Rename one.' });
    }
    if (spec.type === 'judge' && judge && spec.model !== judge.model) {
      own.push({ field: 'model', message: 'A run has one judge.', fix: `Use "${judge.model}" here too.` });
    }
    return own.map((problem) => ({ ...problem, field: `scoring.rubric.${index}.${problem.field}` }));
  });
  const weighted = rubric.filter(({ weight }) => weight > 0);
  if (weighted.length === 0) {
    const message = 'Every weight is 0, so there is no reward.';
    problems.push({ field: 'scoring.rubric', message, fix: 'Give one scorer a weight above 0.' });
  } else if (weighted.every(isBuiltIn) && (pass <= 0 || pass > 1)) {
    const message = `These scorers give 0 to 1, so ${pass > 1 ? 'no' : 'every'} reply would pass.`;
    problems.push({ field: 'scoring.pass', message, fix: 'Use a value above 0 and at most 1.' });
  }
  return problems.map((problem) => ({ file: MANIFEST_FILE, ...problem }));
}

/** Targets that a built-in scorer could not read. The caller adds the file and line. */
export function checkTask({ rubric }: Scoring, task: Task): Problem[] {
  return rubric.filter(isBuiltIn).flatMap((spec) => {
    // A bad pattern is reported once, by checkScoring, and not again for every task.
    if (patternProblems(spec).length > 0) return [];
    const fault = faultOf(() => builtInOf(spec.type)(spec, { task, reply: '' }));
    return fault ? { message: `Scorer "${spec.name}": ${fault}` } : [];
  });
}
