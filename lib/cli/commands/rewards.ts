import { Option, type Command } from 'commander';
import * as api from '@/lib/core/api/rewards';
import { HubError } from '@/lib/core/errors';
import { plural } from '@/lib/core/format';
import { stringifyJson } from '@/lib/core/json';
import type { Sampling } from '@/lib/core/model';
import { parseRef } from '@/lib/core/names';
import { REF, SPLIT } from '../arguments';
import { castChoices, withCastChoice, type CastOptions } from '../cast-options';
import { call } from '../client';
import { save } from '../download';
import { judgesOf, withJudgeChoice, type JudgeOptions } from '../judge-options';
import { namedModel, samplingOf, withModel, withSampling, type ModelOptions } from '../model-choice';
import { collect, integerOption, numberOption } from '../options';
import { print, table } from '../output';

const ERRORS_SHOWN = 10;

interface Shared extends JudgeOptions {
  split?: string;
  owner?: string;
  output?: string;
}

/** Asking for progress keeps a long request from timing out. */
const onProgress = (): void => {};
const shown = (value: number | null): string => (value === null ? 'error' : String(Number(value.toFixed(3))));

function saveLines(rows: object[], file: string): Promise<void> {
  return save(new Response(new Blob(rows.map((row) => `${stringifyJson(row)}\n`))), file);
}

function errorLines(errors: string[]): string[] {
  const more = errors.length - ERRORS_SHOWN;
  return [...errors.slice(0, ERRORS_SHOWN), ...(more > 0 ? [`And ${plural(more, 'more error')}.`] : [])];
}

async function scoreFile(
  ref: string,
  file: string,
  options: Shared & { details?: true },
  command: Command,
): Promise<void> {
  const { batchesOf } = await import('../completions');
  const { judge, panel } = judgesOf(options);
  const { split, owner, details, output } = options;
  const rows: (api.RewardResult & { task_id: string | null })[] = [];
  const errors: string[] = [];
  let environment = ref;
  for await (const entries of batchesOf(file)) {
    const { version, ...params } = parseRef(environment);
    const items = entries.flatMap((entry) => ('item' in entry ? [entry.item] : []));
    const body = { items, split, owner, details, judge, panel };
    const reply = await call(api.scoreCompletions, { params, query: { version }, body, onProgress });
    // Every batch is scored by the version that the first one met.
    environment = reply.environment;
    const results = reply.results.values();
    for (const entry of entries) {
      const result: api.RewardResult | undefined =
        'fault' in entry
          ? { reward: null, passed: null, stopReason: null, error: { kind: 'request', message: entry.fault } }
          : results.next().value;
      if (!result) throw new HubError('internal', 'The hub gave fewer results than it was sent items.');
      if (result.error) errors.push(`${entry.place}: ${result.error.message}`);
      rows.push({ task_id: entry.task, ...result });
    }
  }
  if (output) await saveLines(rows, output);
  const results = rows.map(({ task_id: _, ...result }) => result);
  const rewards = results.map(({ reward }) => reward);
  print(command, { environment, rewards, errored: errors.length, results }, () => {
    const scored = rewards.filter((reward) => reward !== null);
    const mean = scored.length > 0 ? `, mean reward ${shown(scored.reduce((a, b) => a + b) / scored.length)}` : '';
    const passed = results.filter((result) => result.passed).length;
    return [
      `Scored ${scored.length} of ${plural(rows.length, 'completion')} on ${environment}: ${passed} passed${mean}.`,
      ...errorLines(errors),
      output ? `Wrote ${output}.` : 'Add --output FILE or --json for each reward.',
    ].join('\n');
  });
  if (errors.length > 0) process.exitCode = 1;
}

interface GroupOptions extends Shared, CastOptions, ModelOptions, Sampling {
  model: string;
  concurrency?: number;
  task?: string[];
  subset?: string;
  sample?: number;
  sampleSeed?: number;
  size?: number;
  episodeSeed?: number;
  advantage: api.Advantage;
  tokens: boolean;
  system?: string;
  textTools?: true;
  maxTurns?: number;
  maxSeconds?: number;
  secret?: string[];
}

function describeGroups({ environment, groups, halted }: api.GroupsReply): string {
  const rows = groups.map(({ task, meanReward, zeroVariance, rollouts }) => [
    task,
    shown(meanReward),
    zeroVariance ? 'none' : 'yes',
    rollouts.map(({ reward }) => shown(reward)).join(' '),
  ]);
  const errors = groups.flatMap(({ rollouts }) => rollouts.flatMap(({ error }) => error?.message ?? []));
  const useful = groups.filter(({ zeroVariance }) => !zeroVariance).length;
  return [
    table(['TASK', 'MEAN', 'VARIANCE', 'REWARDS'], rows),
    `Rewards differ within ${useful} of ${plural(groups.length, 'group')} on ${environment}.`,
    ...(halted ? [`Stopped early: ${halted.message}`] : errorLines([...new Set(errors)])),
  ].join('\n');
}

async function rollOut(ref: string, options: GroupOptions, command: Command): Promise<void> {
  const { version, ...params } = parseRef(ref);
  const { split, subset, sample, sampleSeed, size, advantage, tokens, system, concurrency, owner, output } = options;
  const body: api.GroupsRequestInput = {
    ...{ split, subset, sample, sampleSeed, size, advantage, tokens, system, concurrency, owner },
    ...namedModel(options),
    ...judgesOf(options),
    cast: castChoices(options),
    tasks: options.task,
    seed: options.episodeSeed,
    toolProtocol: options.textTools && 'text',
    sampling: samplingOf(options),
    limits: { turns: options.maxTurns, seconds: options.maxSeconds },
    secrets: options.secret,
  };
  const reply = await call(api.rollOutGroups, { params, query: { version }, body, onProgress });
  if (output) await saveLines(reply.groups, output);
  const last = output ? `Wrote ${output}.` : 'Add --output FILE or --json for transcripts, advantages and tokens.';
  print(command, reply, () => `${describeGroups(reply)}\n${last}`);
  if (reply.groups.some(({ errored }) => errored > 0)) process.exitCode = 1;
}

export function addRewardCommands(program: Command): void {
  const rewards = program
    .command('rewards')
    .description('score a file of completions, exactly as a run would; exits with 1 if any errors')
    .argument(...REF)
    .argument('<file>', 'JSON Lines with task_id and completion, or - for standard input')
    .option('--split <name>', 'for rows that name none; needed only when several splits hold an id')
    .option('--details', "add each scorer's value and explanation")
    .option('-o, --output <file>', 'write one result for each row there, as JSON Lines')
    .option('--owner <team>', 'the team whose saved models and quota it uses');
  withJudgeChoice(rewards).action(scoreFile);

  const groups = program
    .command('groups')
    .description("roll out groups against a trainer's endpoint; exits with 1 if any rollout errors")
    .argument(...REF);
  withModel(groups, 'the policy', { required: true })
    .option('--task <id>', 'a task to roll out; may be repeated (default: the whole split)', collect)
    .option(...SPLIT)
    .option('--subset <id>', "only a subset's tasks")
    .option('--sample <n>', 'only this many tasks, drawn at random', integerOption)
    .option('--sample-seed <n>', 'the same seed draws the same tasks (default: 0)', integerOption)
    .option('--size <n>', 'rollouts of each task (default: 8)', integerOption)
    .addOption(new Option('--advantage <kind>', 'the baseline').choices(api.advantageSchema.options).default('mean'))
    .option('--no-tokens', 'ask for no token ids or log-probabilities')
    .option('--system <text>', "a system prompt in place of the version's own")
    .option('--text-tools', 'describe and call tools in plain text');
  withSampling(groups)
    .option('--episode-seed <n>', 'decides what is random in the episodes (default: 0)', integerOption)
    .option('--max-turns <n>', "in place of the version's limit", integerOption)
    .option('--max-seconds <n>', "in place of the version's limit", numberOption)
    .option(
      '--secret <variable>',
      'pass on one of your stored secrets that the manifest lists; may be repeated',
      collect,
    )
    .option('--concurrency <n>', 'rollouts in flight at once (default: 64)', integerOption)
    .option('--owner <team>', 'the team whose saved models and quota it uses')
    .option('-o, --output <file>', 'write one group a line there, as JSON Lines');
  withCastChoice(withJudgeChoice(groups)).action(rollOut);
}
