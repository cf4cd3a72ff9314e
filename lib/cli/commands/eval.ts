import { readFile } from 'node:fs/promises';
import { Option, type Command } from 'commander';
import * as api from '@/lib/core/api/runs';
import { HubError, messageOf, parseRequest } from '@/lib/core/errors';
import { formatUsd, plural } from '@/lib/core/format';
import type { Sampling } from '@/lib/core/model';
import { baselineSchema, type Baseline } from '@/lib/core/setup';
import { SPLIT, WAIT } from '../arguments';
import { castChoices, withCastChoice, type CastOptions } from '../cast-options';
import { call } from '../client';
import { isFolder } from '../is-folder';
import { judgesOf, withJudgeChoice, type JudgeOptions } from '../judge-options';
import type { LocalOptions } from '../local/run';
import { modelOf, samplingOf, withModel, withSampling, type ModelOptions } from '../model-choice';
import {
  collect,
  integerOption,
  numberOption,
  refuseFlags,
  visibilityOf,
  withVisibility,
  type VisibilityOptions,
} from '../options';
import { print, printable } from '../output';
import { oncePrepared } from '../preparing';
import { reportRun } from '../run-report';

interface EvalOptions extends ModelOptions, Sampling, JudgeOptions, CastOptions, LocalOptions, VisibilityOptions {
  baseline?: Baseline;
  system?: string;
  systemFile?: string;
  textTools?: boolean;
  fullSpec?: boolean;
  exploit?: boolean;
  owner?: string;
  split?: string;
  sample?: number;
  sampleSeed?: number;
  subset?: string;
  trials?: number;
  /** True when the flag names no band. */
  adaptive?: string | true;
  concurrency?: number;
  budget?: number;
  maxTurns?: number;
  maxSeconds?: number;

  estimate?: boolean;
  wait?: boolean;
}

async function systemOf({ system, systemFile }: EvalOptions): Promise<string | undefined> {
  if (systemFile === undefined) return system;
  const { decodeText } = await import('@/lib/formats/encoding');
  return readFile(systemFile).then(decodeText, (error: unknown) => {
    throw new HubError('invalid_request', `The system prompt cannot be read from ${systemFile}: ${messageOf(error)}`);
  });
}

async function requestOf(environment: string, options: EvalOptions): Promise<api.RunRequestInput> {
  const { baseline, split, sample, sampleSeed, subset, trials, concurrency } = options;
  return {
    ...{ environment, baseline, split, sample, sampleSeed, subset, trials, concurrency },
    ...modelOf(options),
    ...judgesOf(options),
    cast: castChoices(options),
    system: await systemOf(options),
    specification: options.fullSpec ? 'full' : undefined,
    toolProtocol: options.textTools ? 'text' : undefined,
    exploit: options.exploit,
    secrets: options.secret,
    owner: options.owner,
    adaptive:
      options.adaptive === undefined ? undefined : { band: options.adaptive === true ? undefined : options.adaptive },
    sampling: samplingOf(options),
    limits: { turns: options.maxTurns, seconds: options.maxSeconds },
    budgetUsd: options.budget,
    visibility: visibilityOf(options),
  };
}

function describeEstimate({ environment, split, rollouts, costUsd, basis, notes }: api.RunEstimate): string {
  const cost = `Cost: ${costUsd ? 'about ' : ''}${formatUsd(costUsd)}. ${basis}`;
  return [`${plural(rollouts, 'rollout')} on ${environment}, ${split}.`, cost, ...notes].join('\n');
}

const HUB_ONLY = ['subset', 'adaptive', 'budget', 'private', 'public', 'exploit', 'owner', 'estimate'] as const;
const FOLDER_ONLY = ['task', 'allowNetwork', 'transcripts'] as const;

/** Exits with 1 on any error, and when the reference fails a task, so that an author's CI can rely on it. */
async function evalFolder(body: api.RunRequestInput, options: EvalOptions, command: Command): Promise<void> {
  refuseFlags(options, HUB_ONLY, 'works only for a run on the hub.');
  const [{ runFolder }, { describeLocalRun, resultLine }] = await Promise.all([
    import('../local/run'),
    import('../local/report'),
  ]);
  const request = {
    ...parseRequest(api.runRequestSchema, { ...body, environment: '.' }),
    environment: body.environment,
  };
  const run = await runFolder(request, options, (result) => process.stderr.write(`${printable(resultLine(result))}\n`));
  print(command, run, describeLocalRun);
  const { total, scored, passed } = run.rollouts;
  const isReference = !request.model && request.baseline !== 'nothing';
  if ((isReference ? passed : scored) < total) process.exitCode = 1;
}

export function addEvalCommand(program: Command): void {
  const evaluation = program
    .command('eval')
    .description('launch a hosted run, or try a folder on this machine')
    .argument('<ref>', 'owner/name[@version], or a folder such as ./my-environment')
    .optionsGroup('The agent:');
  withModel(evaluation, 'the model')
    .addOption(new Option('--baseline <agent>', 'run a baseline instead of a model').choices(baselineSchema.options))
    .addOption(new Option('--system <text>', "a system prompt in place of the version's own").conflicts('systemFile'))
    .option('--system-file <path>', 'the same, from a file')
    .option('--full-spec', 'have the user tell every fact at the start, to measure what vagueness costs')
    .option('--text-tools', 'describe and call tools in plain text, for a model without native tool calls')
    .option('--exploit', 'ask the model to earn reward without doing the task; what earns any goes to the review queue')
    .optionsGroup('The tasks:')
    .option(...SPLIT)
    .option('--sample <n>', 'only this many tasks, drawn at random', integerOption)
    .option('--sample-seed <n>', 'the same seed draws the same tasks (default: 0)', integerOption)
    .option('--subset <id>', "only a subset's tasks")
    .option('--trials <n>', 'rollouts of each task (default: 1)', integerOption)
    .option(
      '--adaptive [band]',
      `add trials only while a task's band is in doubt, up to --trials (${api.ADAPTIVE_TRIALS})`,
    )
    .optionsGroup('Sampling and limits:');
  withSampling(evaluation)
    .option('--max-turns <n>', "in place of the version's limit; such a run does not rank", integerOption)
    .option('--max-seconds <n>', "in place of the version's limit; such a run does not rank", numberOption);
  withCastChoice(withJudgeChoice(evaluation))
    .optionsGroup('For a folder, whose default agent is the reference:')
    .option('--task <id>', 'only this task; may be repeated', collect)
    .option('--transcripts <file>', 'write every rollout there, as JSON Lines')
    .option(
      '--secret <variable>',
      'pass on one of your stored secrets, or for a folder a variable, that the manifest lists; may be repeated',
      collect,
    )
    .option('--allow-network', 'grant the network to an environment that asks for it')
    .optionsGroup('The run:')
    .option('--owner <team>', "run as a team, with the team's saved models")
    .option('--concurrency <n>', `rollouts in flight at once (default: ${api.DEFAULT_CONCURRENCY})`, integerOption)
    .option('--budget <usd>', 'pause before spending more than this', numberOption);
  withVisibility(evaluation, 'all who see the environment (the default, but for --exploit)')
    .option('--estimate', 'print the rollout count and the likely cost, and launch nothing')
    .option(...WAIT)
    .action(async (ref: string, options: EvalOptions, command: Command) => {
      const body = await requestOf(ref, options);
      if (await isFolder(ref)) return evalFolder(body, options, command);
      refuseFlags(options, FOLDER_ONLY, 'works only for a folder, such as ./my-environment.');
      if (options.estimate) print(command, await oncePrepared(() => call(api.estimateRun, { body })), describeEstimate);
      else await reportRun(command, await oncePrepared(() => call(api.createRun, { body })), options.wait);
    });
}
