// What can be wrong with a rubric and with each of its scorers.
import type { Problem } from '@/lib/core/errors';
import type { CallsSpec } from '@/lib/core/scorers/calls';
import type { BuiltInSpec, ScorerSpec, Scoring, SpecOf } from '@/lib/core/scoring';
import { checkJudge } from '../judge/check';
import { faultOf, type SpecCheck } from '../spec-check';
import { builtInOf, isBuiltIn } from './built-ins';
import { checkCollaboration } from './collaboration/check';
import { checkPage } from './page';
import { compilePattern } from './patterns';
import { checkState } from './state/check';
import { checkTests } from './tests/check';

function patternProblems(patterns: Record<string, string | false | undefined>): Problem[] {
  return Object.entries(patterns).flatMap(([field, source]) => {
    const message = source && faultOf(() => compilePattern(source));
    return message ? { field, message } : [];
  });
}

function scriptProblems(file: string): Problem[] {
  if (/\.(py|ts|js)$/.test(file)) return [];
  return [{ field: 'file', message: `"${file}" cannot be run.`, fix: 'Use a .py, .ts or .js file.' }];
}

const checkBuiltIn: SpecCheck<BuiltInSpec> = {
  spec(spec) {
    const pattern = spec.type === 'regex' && spec.pattern;
    const problems = patternProblems({ extract: spec.extract, target: spec.target, pattern });
    if (!pattern || !spec.target) return problems;
    const message = "With a pattern, the task's answer is not read, so target would do nothing.";
    return [...problems, { field: 'target', message, fix: 'Remove one of the two.' }];
  },
  task(spec, task) {
    const message = faultOf(() => builtInOf(spec.type)(spec, { task, reply: '' }));
    return message ? [{ message }] : [];
  },
};

const checkScript: SpecCheck<SpecOf<'script'>> = { spec: ({ file }) => scriptProblems(file) };

const checkCalls: SpecCheck<CallsSpec> = {
  spec(spec, { harness }) {
    const [list, calls = []] = spec.type === 'forbidden' ? ['calls', spec.calls] : ['milestones', spec.milestones];
    const problems = calls.flatMap((call, index): Problem[] => {
      const field = `${list}.${index}`;
      if (!call.tool && !call.arguments && !call.result) {
        return [{ field, message: 'This would match every call.', fix: 'Give a tool, or a pattern.' }];
      }
      return patternProblems({ [`${field}.arguments`]: call.arguments, [`${field}.result`]: call.result });
    });
    if (harness.tools.length === 0) {
      problems.push({ field: 'type', message: 'It reads tool calls, and the harness has no tools.' });
    }
    if (spec.type === 'forbidden') return problems;
    if (!spec.file === !spec.milestones) {
      problems.push({ message: 'Progress is measured by milestones or by a file.', fix: 'Give one of the two.' });
    }
    return [...problems, ...(spec.file ? scriptProblems(spec.file) : [])];
  },
};

const checkPackage: SpecCheck<SpecOf<'package'>> = {
  spec: (_, manifest) =>
    manifest.package?.kind === 'verifiers'
      ? []
      : [{ field: 'type', message: 'It needs a `package` section of the kind verifiers.' }],
};

const checkRewards: SpecCheck<SpecOf<'rewards'>> = {
  spec(_, { harness }) {
    const message = 'It adds up step rewards, and the harness has no part to give them.';
    return harness.tools.length > 0 ? [] : [{ field: 'type', message, fix: 'Add a functions part.' }];
  },
};

const CHECKS: { [Type in Exclude<ScorerSpec, BuiltInSpec>['type']]: SpecCheck<SpecOf<Type>> } = {
  script: checkScript,
  judge: checkJudge,
  tests: checkTests,
  state: checkState,
  actions: checkState,
  page: checkPage,
  forbidden: checkCalls,
  steps: checkCalls,
  rewards: checkRewards,
  asked: checkCollaboration,
  needless: checkCollaboration,
  corrected: checkCollaboration,
  stopped: checkCollaboration,
  handover: checkCollaboration,
  deadlines: checkCollaboration,
  package: checkPackage,
};

export function scorerCheck(spec: ScorerSpec): SpecCheck<ScorerSpec> {
  return isBuiltIn(spec) ? checkBuiltIn : CHECKS[spec.type];
}

function placeProblems(spec: ScorerSpec, earlier: readonly ScorerSpec[]): Problem[] {
  const twice = earlier.some(({ name }) => name === spec.name);
  return [
    ...(twice ? [{ field: 'name', message: `Two scorers are named "${spec.name}".`, fix: 'Rename one.' }] : []),
    ...(spec.requires ?? [])
      .filter((gate) => !earlier.some(({ name }) => name === gate))
      .map((gate) => ({
        field: 'requires',
        message: `No scorer above this one is named "${gate}".`,
        fix: 'List a gate before the scorers that require it.',
      })),
  ];
}

function isBounded(spec: Scoring['rubric'][number]): boolean {
  if (spec.type === 'rewards') return spec.clip !== false;
  return spec.type !== 'package' && !('file' in spec && spec.file);
}

/** Faults of the rubric as a whole. Fields are paths from the manifest's root. */
export function checkRubric({ rubric, pass }: Scoring): Problem[] {
  const problems: Problem[] = rubric.flatMap((spec, index) =>
    placeProblems(spec, rubric.slice(0, index)).map((problem) => ({
      ...problem,
      field: `scoring.rubric.${index}.${problem.field}`,
    })),
  );
  const weighted = rubric.filter(({ weight, penalty }) => weight > 0 && !penalty);
  if (weighted.length === 0) {
    const cause = rubric.some(({ penalty }) => penalty) ? 'Only penalties have a weight' : 'Every weight is 0';
    const message = `${cause}, so there is no reward.`;
    problems.push({ field: 'scoring.rubric', message, fix: 'Give one scorer a weight above 0.' });
  } else if (weighted.every(isBounded) && (pass <= 0 || pass > 1)) {
    const message = `These scorers give 0 to 1, so ${pass > 1 ? 'no' : 'every'} reply would pass.`;
    problems.push({ field: 'scoring.pass', message, fix: 'Use a value above 0 and at most 1.' });
  }
  return problems;
}
