import type { Command } from 'commander';
import { createConnection, type Connection, type ConnectionRequestInput } from '@/lib/core/api/live';
import { HubError } from '@/lib/core/errors';
import { plural } from '@/lib/core/format';
import { parseRef } from '@/lib/core/names';
import { REF } from '../arguments';
import { castChoices, withCastChoice, type CastOptions } from '../cast-options';
import { call } from '../client';
import { judgesOf, withJudgeChoice, type JudgeOptions } from '../judge-options';
import type { Grants } from '../local/grants';
import { collect, integerOption, numberOption } from '../options';
import { print } from '../output';

interface LiveOptions extends JudgeOptions, CastOptions {
  split?: string;
  idleSeconds?: number;
  maxTurns?: number;
  maxSeconds?: number;
  fullSpec?: boolean;
}

interface ConnectOptions extends LiveOptions {
  seconds?: number;
  owner?: string;
  agent?: string;
  trials?: number;
  private?: boolean;
  run?: string;
}

interface ServeOptions extends LiveOptions, Grants {
  host: string;
  port: number;
  episodes: number;
}

function describeConnection(connection: Connection): string {
  const { environment, splits, expiresAt, idleSeconds, standIns, runId } = connection;
  const served = splits.map(({ name, tasks }) => `${name} (${plural(tasks, 'task')})`).join(', ');
  return [
    `Live episodes of ${environment}${served && `: ${served}`}`,
    `OpenEnv  ${connection.openenvUrl}`,
    `MCP      ${connection.mcpUrl}`,
    `REST     ${connection.restUrl}`,
    ...(expiresAt ? [`Whoever has these can play until ${expiresAt}.`] : []),
    `An episode is closed after ${plural(idleSeconds, 'second')} without a step.`,
    ...standIns.map((role) => `A script plays the ${role}. For a model, give --cast ${role}=MODEL.`),
    ...(runId ? [`The episodes are recorded. Follow them with: envhub runs show ${runId}`] : []),
  ].join('\n');
}

function termsOf(options: LiveOptions): ConnectionRequestInput {
  const { judge, panel } = judgesOf(options);
  const { split, idleSeconds, maxTurns: turns, maxSeconds: seconds } = options;
  const specification = options.fullSpec ? 'full' : undefined;
  return { judge, panel, cast: castChoices(options), specification, split, idleSeconds, limits: { turns, seconds } };
}

function withTerms(command: Command): Command {
  command
    .option('--split <name>', 'serve only this split (default: every visible one)')
    .option('--idle-seconds <n>', 'close an episode after this long without a step', numberOption)
    .option('--max-turns <n>', "in place of the version's limit", integerOption)
    .option('--max-seconds <n>', "in place of the version's limit", numberOption)
    .option('--full-spec', 'have the user tell every fact at the start of a live episode');
  return withCastChoice(withJudgeChoice(command));
}

async function connect(ref: string, options: ConnectOptions, command: Command): Promise<void> {
  const { version, ...params } = parseRef(ref);
  const { seconds, owner, agent, trials, run: runId } = options;
  if (agent === undefined && (trials ?? options.private) !== undefined) {
    throw new HubError('invalid_request', '--trials and --private are for a new run. Name its agent with --agent.');
  }
  const visibility = options.private ? ('private' as const) : undefined;
  const run = agent === undefined ? undefined : { agent, trials, visibility };
  const body = { ...termsOf(options), seconds, owner, run, runId };
  print(command, await call(createConnection, { params, query: { version }, body }), describeConnection);
}

async function serve(dir: string, options: ServeOptions, command: Command): Promise<void> {
  const { serveFolder } = await import('../local/serve');
  const { host, port, episodes, secret, allowNetwork } = options;
  const token = process.env.ENVHUB_SERVE_TOKEN || undefined;
  const served = await serveFolder(dir, { terms: termsOf(options), host, port, episodes, secret, allowNetwork, token });
  const stopped = new Promise((resolve) => process.once('SIGINT', resolve).once('SIGTERM', resolve));
  print(command, served.addresses, ({ url, token: needed, ...connection }) =>
    [
      describeConnection(connection),
      `Scoring: POST ${url}/score for one reply, and ${url}/rewards for a batch.`,
      ...(needed ? [`Send "Authorization: Bearer ${needed}" with those.`] : []),
      'Press Ctrl-C to stop.',
    ].join('\n'),
  );
  await stopped;
  await served.stop();
}

export function addLiveCommands(program: Command): void {
  withTerms(
    program
      .command('connect')
      .description('get short-lived URLs for live episodes over OpenEnv, MCP and REST')
      .argument(...REF)
      .option('--seconds <n>', 'until the URLs expire (default: 3600)', integerOption)
      .option('--owner <team>', "act as a team, with the team's saved models"),
  )
    .optionsGroup("For an outside agent's run on the board:")
    .option('--agent <name>', 'record the episodes as a new run under this name')
    .option('--trials <n>', 'episodes of each task (default: 1)', integerOption)
    .option('--private', 'show the run to nobody else, for good')
    .option('--run <id>', 'go on with such a run')
    .action(connect);

  withTerms(
    program
      .command('serve')
      .description('serve scoring and live episodes of a folder, with no hub')
      .argument('<dir>', "an environment's folder, such as one that was pulled")
      .option('--host <address>', 'any but loopback needs a token, from ENVHUB_SERVE_TOKEN or made up', '127.0.0.1')
      .option('--port <n>', '0 takes a free one', integerOption, 8000)
      .option('--episodes <n>', 'open at once', integerOption, 1024)
      .option('--secret <variable>', 'pass on a variable that the manifest lists; may be repeated', collect)
      .option('--allow-network', 'grant the network to an environment that asks for it'),
  ).action(serve);
}
