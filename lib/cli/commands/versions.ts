import { Option, type Command } from 'commander';
import * as api from '@/lib/core/api/versions';
import { formatPercent } from '@/lib/core/format';
import { parseRef } from '@/lib/core/names';
import { RUN, WAIT } from '../arguments';
import { castChoices, withCastChoice, type CastOptions } from '../cast-options';
import { call } from '../client';
import { judgesOf, withJudgeChoice, type JudgeOptions } from '../judge-options';
import { modelOf, withModel, type ModelOptions } from '../model-choice';
import { integerOption, numberOption } from '../options';
import { print, table, wantsJson } from '../output';
import { allPages } from '../pages';
import { followRun } from '../run-progress';
import { reportRun } from '../run-report';
import { describeChanges, describeDiff, describePlan } from '../version-report';

const FROM = 'a version, or owner/name@version; default:';

interface GradingOptions extends JudgeOptions {
  budget?: number;
  concurrency?: number;
  wait?: boolean;
}

function withGrading(command: Command): Command {
  command
    .option('--budget <usd>', 'the most that each run may spend itself', numberOption)
    .option('--concurrency <n>', 'rollouts in flight at once', integerOption)
    .option(...WAIT);
  return withJudgeChoice(command);
}

function gradingOf(options: GradingOptions): Omit<api.RegradeRequestInput, 'from' | 'to' | 'run'> {
  return { ...judgesOf(options), budgetUsd: options.budget, concurrency: options.concurrency };
}

function describeRegrade({ from, to, runs, skipped }: api.RegradeReply): string {
  const rows = runs.map(({ id, model, status, passRate, source }) => [
    ...[id, model, source?.kind ?? '', status, formatPercent(passRate)],
    source?.missingTasks ? String(source.missingTasks) : '',
  ]);
  return [
    `${from} → ${to}`,
    runs.length > 0 ? table(['RUN', 'MODEL', 'HOW', 'STATUS', 'PASS RATE', 'TASKS MISSING'], rows) : 'No new runs.',
    ...skipped.map(({ runId, model, reason }) => `Skipped ${runId} (${model}). ${reason}`),
    ...(runs[0] ? [`See why a score changed with: envhub changes ${runs[0].id}`] : []),
  ].join('\n');
}

async function showDiff(ref: string, { from, all }: { from?: string; all?: boolean }, command: Command): Promise<void> {
  const { version, ...params } = parseRef(ref);
  const diff = await call(api.getVersionDiff, { params, query: { from, to: version } });
  // By exact versions from here on, in case one is published meanwhile.
  const query = { from: diff.from, to: parseRef(diff.to).version };
  const readTasks = (page = {}) => call(api.listTaskChanges, { params, query: { ...query, ...page } });
  const readFiles = (page = {}) => call(api.listFileChanges, { params, query: { ...query, ...page } });
  const everything = all === true || wantsJson(command);
  const [tasks, files] = await Promise.all([
    everything ? allPages('tasks', readTasks) : readTasks(),
    everything ? allPages('files', readFiles) : readFiles(),
  ]);
  const whole = tasks.nextCursor === null && files.nextCursor === null;
  print(command, { ...diff, tasks: tasks.tasks, changedFiles: files.files, whole }, describeDiff);
}

type RegradeOptions = GradingOptions & { from?: string; run?: string; dryRun?: boolean };

async function regrade(ref: string, options: RegradeOptions, command: Command): Promise<void> {
  const { version: to, ...params } = parseRef(ref);
  const { from, run } = options;
  if (options.dryRun) {
    const plan = await allPages('runs', (page) => call(api.getRegradePlan, { params, query: { from, to, ...page } }));
    return print(command, plan, describePlan);
  }
  const reply = await call(api.regradeRuns, { params, body: { from, to, run, ...gradingOf(options) } });
  for (const [index, started] of reply.runs.entries()) {
    if (options.wait && started.status !== 'completed') reply.runs[index] = await followRun(started);
  }
  print(command, reply, describeRegrade);
  if (options.wait && reply.runs.some(({ status }) => status !== 'completed')) process.exitCode = 1;
}

type CompleteOptions = GradingOptions & ModelOptions & CastOptions;

export function addVersionCommands(program: Command): void {
  program
    .command('diff')
    .description('show what changed in a version: tasks, harness, scoring and files')
    .argument('<ref>', 'owner/name[@version], the later version')
    .option('--from <version>', `${FROM} the version before, or else a fork's origin`)
    .option('--all', 'list every changed task and file, as --json does')
    .action(showDiff);

  const regrading = program
    .command('regrade')
    .description("bring an earlier version's runs over, grading again what needs it; no evaluated model is called")
    .argument('<ref>', 'owner/name[@version], the version to bring them to')
    .option('--from <version>', `${FROM} the nearest earlier version that has runs, or else a fork's origin`)
    .option('--run <id>', 'only this run, and the others of its setup')
    .addOption(new Option('--dry-run', 'only say what would happen').conflicts('run'));
  withGrading(regrading).action(regrade);

  program
    .command('changes')
    .description("split a regraded or carried run's change of score by cause, and list the verdicts that flipped")
    .argument(...RUN)
    .action(async (id: string, _options: unknown, command: Command) => {
      const changes = await allPages('flips', (query) => call(api.getRunChanges, { params: { id }, query }));
      print(command, changes, describeChanges);
    });

  const completing = program
    .command('complete')
    .description('run only the tasks that a carried or regraded run lacks')
    .argument(...RUN);
  withCastChoice(withGrading(withModel(completing, "for a copy of someone else's run, its model"))).action(
    async (id: string, options: CompleteOptions, command: Command) => {
      const body = {
        agent: modelOf(options),
        cast: castChoices(options),
        ...gradingOf(options),
      };
      await reportRun(command, await call(api.completeRun, { params: { id }, body }), options.wait);
    },
  );
}
