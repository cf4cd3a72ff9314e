import { Argument, Option, type Command } from 'commander';
import * as api from '@/lib/core/api/runs';
import { mapCast } from '@/lib/core/cast';
import { timeText } from '@/lib/core/clock';
import { formatPercent, formatUsd } from '@/lib/core/format';
import { visibilitySchema, type Visibility } from '@/lib/core/names';
import { clockBefore, describePartEvent } from '@/lib/core/part-event-text';
import { expiryText, STOP_REASONS } from '@/lib/core/run-text';
import type { TranscriptEvent } from '@/lib/core/transcript';
import { ROLLOUT, RUN, WAIT } from '../arguments';
import { byRole } from '../cast-options';
import { call } from '../client';
import { keyFromVariable, keyOf } from '../model-choice';
import { collect, integerOption, numberOption } from '../options';
import { print, table } from '../output';
import { allPages } from '../pages';
import { reportRun } from '../run-report';
import { addEvalCommand } from './eval';
import { addScoreCommand, describeGrade } from './score';

interface ResumeOptions {
  apiKeyEnv?: string;
  judgeApiKeyEnv?: string;
  panelApiKeyEnv?: string[];
  castApiKeyEnv?: string[];
  /** False with --no-budget. */
  budget?: number | false;
  concurrency?: number;
  wait?: boolean;
}

function describeRuns({ runs, nextCursor }: { runs: api.RunSummary[]; nextCursor: string | null }): string {
  if (runs.length === 0) return 'No runs. Launch one with: envhub eval REF --baseline reference';
  const rows = runs.map(({ id, status, environment, model, origin, rollouts, passRate, costUsd }) => [
    ...[id, status, environment, model, origin],
    ...[`${rollouts.scored}/${rollouts.total}`, formatPercent(passRate), formatUsd(costUsd)],
  ]);
  const header = ['ID', 'STATUS', 'ENVIRONMENT', 'MODEL', 'ORIGIN', 'SCORED', 'PASS RATE', 'COST'];
  return table(header, rows) + (nextCursor ? `\nMore: --cursor ${nextCursor}` : '');
}

function outcomeOf({ status, passed, error }: api.RolloutSummary): string {
  if (error) return `errored (${error.kind})`;
  return status === 'scored' ? (passed ? 'passed' : 'failed') : status;
}

function describeRollouts({ rollouts }: { rollouts: api.RolloutSummary[] }): string {
  const rows = rollouts.map((rollout) => [
    ...[rollout.id, rollout.taskId, String(rollout.trial), outcomeOf(rollout), String(rollout.reward ?? '–')],
    rollout.error?.message ?? (rollout.stopReason ? STOP_REASONS[rollout.stopReason] : ''),
  ]);
  return rows.length > 0
    ? table(['ID', 'TASK', 'TRIAL', 'OUTCOME', 'REWARD', 'WHY IT STOPPED'], rows)
    : 'No such rollouts.';
}

function describeEvent(event: TranscriptEvent, clock: number | undefined): string[] {
  const line = describePartEvent(event, clock);
  if (line) return [`── ${line}`];
  if (event.type === 'stop') return [`── ${STOP_REASONS[event.reason]}`];
  if (event.type === 'retry') return [`── Tried again: ${event.cause}`];
  if (event.type === 'artifact') return [`── Kept for grading: ${event.name}`];
  if (event.type !== 'message') return [];
  const { message } = event;
  const calls = message.role === 'assistant' ? (message.toolCalls ?? []) : [];
  return [
    `── ${(message.role === 'user' && message.from) || message.role}${clock === undefined ? '' : ` at ${timeText(clock)}`}`,
    message.content,
    ...calls.map((made) => `${made.name}(${made.arguments})`),
  ];
}

function describeRollout(rollout: api.Rollout): string {
  const verdict = rollout.grade
    ? describeGrade(rollout.grade)
    : `${outcomeOf(rollout)} ${rollout.error?.message ?? ''}`;
  const { source } = rollout;
  const clocks = clockBefore(rollout.events);
  const from = source ? `, ${source.kind} from ${source.rolloutId} on ${source.environment}` : '';
  return [
    `Task ${rollout.taskId}, trial ${rollout.trial}${from}`,
    verdict,
    ...(rollout.transcriptExpiredAt ? [expiryText(rollout.transcriptExpiredAt)] : []),
    ...rollout.events.flatMap((event, index) => describeEvent(event, clocks[index])),
  ].join('\n');
}

function addRestart(runs: Command, name: string, op: typeof api.resumeRun | typeof api.retryRun, about: string): void {
  runs
    .command(name)
    .description(about)
    .argument(...RUN)
    .option('--api-key-env <variable>', 'the variable that holds a new API key')
    .option('--judge-api-key-env <variable>', 'the variable that holds a new API key for the judge')
    .option('--panel-api-key-env <variable>', 'the same for each further judge, in order', collect)
    .option('--cast-api-key-env <role=variable>', 'the same for each member of the cast', collect)
    .option('--budget <usd>', 'a new budget for the whole run', numberOption)
    .option('--no-budget', 'lift the budget')
    .option('--concurrency <n>', 'rollouts in flight at once', integerOption)
    .option(...WAIT)
    .action(
      async (
        id: string,
        { apiKeyEnv, judgeApiKeyEnv, panelApiKeyEnv, castApiKeyEnv, budget, concurrency, wait }: ResumeOptions,
        command: Command,
      ) => {
        const body = {
          apiKey: keyOf(apiKeyEnv),
          judgeApiKey: keyOf(judgeApiKeyEnv),
          panelApiKeys: panelApiKeyEnv?.map((variable) => keyFromVariable(variable)),
          castApiKeys: mapCast(Object.fromEntries(byRole('--cast-api-key-env', castApiKeyEnv)), (variable) =>
            keyFromVariable(variable),
          ),
          budgetUsd: budget === false ? null : budget,
          concurrency,
        };
        await reportRun(command, await call(op, { params: { id }, body }), wait);
      },
    );
}

export function withRunFilter(command: Command): Command {
  return command
    .option('--env <ref>', 'only those of this environment, or of one version')
    .option('--owner <name>', 'only those of this user or team')
    .option('--model <name>', 'only those of this model')
    .option('--setup <hash>', 'only those of this setup')
    .addOption(new Option('--status <status>', 'only these').choices(api.runStatusSchema.options));
}

export function addRunCommands(program: Command): void {
  addEvalCommand(program);
  addScoreCommand(program);
  const runs = program.command('runs').description('follow, cancel, resume and read runs');

  withRunFilter(runs.command('list', { isDefault: true }))
    .description('list runs, newest first')

    .option('--limit <n>', 'how many', integerOption, 30)
    .option('--cursor <cursor>', 'where the page before ended')
    .action(async ({ env, ...query }: { env?: string; limit: number }, command: Command) => {
      print(command, await call(api.listRuns, { query: { ...query, environment: env } }), describeRuns);
    });

  runs
    .command('show')
    .description("print a run's progress and figures")
    .argument(...RUN)
    .option(...WAIT)
    .action(async (id: string, { wait }: { wait?: boolean }, command: Command) => {
      await reportRun(command, await call(api.getRun, { params: { id } }), wait);
    });

  runs
    .command('cancel')
    .description('cancel a run, keeping its results')
    .argument(...RUN)
    .action(async (id: string, _options: unknown, command: Command) => {
      await reportRun(command, await call(api.cancelRun, { params: { id } }));
    });

  addRestart(runs, 'resume', api.resumeRun, 'resume a paused or cancelled run');
  addRestart(runs, 'retry', api.retryRun, "try a run's errored rollouts again");

  runs
    .command('visibility')
    .description('make a run public or private')
    .argument(...RUN)
    .addArgument(new Argument('<visibility>', 'who sees it').choices(visibilitySchema.options))
    .action(async (id: string, visibility: Visibility, _options: unknown, command: Command) => {
      const run = await call(api.updateRun, { params: { id }, body: { visibility } });
      print(command, run, () => `Run ${run.id} is now ${run.visibility}.`);
    });

  runs
    .command('rollouts')
    .description("list a run's rollouts, all pages")
    .argument(...RUN)
    .addOption(
      new Option('--outcome <outcome>', 'only these').choices(api.rolloutFilterSchema.shape.outcome.unwrap().options),
    )
    .option('--task <id>', "only this task's trials")
    .action(async (id: string, filter: { outcome?: string; task?: string }, command: Command) => {
      const listed = await allPages('rollouts', (page) =>
        call(api.listRollouts, { params: { id }, query: { ...filter, ...page } }),
      );
      print(command, listed, describeRollouts);
    });

  runs
    .command('transcript')
    .description("print a rollout's verdict and conversation")
    .argument(...ROLLOUT)
    .action(async (id: string, _options: unknown, command: Command) => {
      print(command, await call(api.getRollout, { params: { id } }), describeRollout);
    });
}
