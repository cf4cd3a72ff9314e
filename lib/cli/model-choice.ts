// The flags that name a model. Every command spells them alike: --model, --base-url…, or --judge-model, --judge-base-url….
import { Option, type Command } from 'commander';
import type { ModelChoice } from '@/lib/core/api/runs';
import { HubError } from '@/lib/core/errors';
import { providerSchema, samplingSchema, type Price, type Provider, type Sampling } from '@/lib/core/model';
import { integerOption, numberOption } from './options';

export interface PriceOptions {
  inputPrice?: number;
  outputPrice?: number;
  cachedInputPrice?: number;
  cacheWritePrice?: number;
}

export interface ModelOptions extends PriceOptions {
  model?: string;
  baseUrl?: string;
  provider?: Provider;
  apiKeyEnv?: string;
}

/** The options of flags that start with a role, such as judgeBaseUrl. */
export type InRole<Role extends string, Options> = {
  [Name in keyof Options & string as `${Role}${Capitalize<Name>}`]?: Options[Name];
};

export const PRICE_FLAGS = {
  'input-price': 'per million input tokens',
  'output-price': 'per million output tokens',
  'cached-input-price': 'per million cached input tokens (default: the input price)',
  'cache-write-price': "per million input tokens written to the provider's cache",
};

const flagOf = (role: string | undefined, name: string): string => (role ? `--${role}-${name}` : `--${name}`);

/** Keys are only ever read from a variable: an argument would stay in the shell's history and show in the process list. */
export function keyFromVariable(name: string): string {
  const key = process.env[name]?.trim();
  if (key) return key;
  // What was given may be the key itself, so only a conventional variable name is repeated.
  const subject = /^[A-Z_][A-Z0-9_]{0,63}$/.test(name) ? `The variable ${name}` : 'That variable';
  throw new HubError(
    'invalid_request',
    `${subject} is not set. --api-key-env takes the name of a variable that holds the key, not the key itself.`,
  );
}

/** Undefined where no variable is named. */
export function keyOf(variable: string | undefined): string | undefined {
  return variable === undefined ? undefined : keyFromVariable(variable);
}

/** A role's options, under the names that they have without a role. */
export function ofRole<Options>(role: string, options: object): Options {
  const own = Object.entries(options)
    .filter(([name]) => name.startsWith(role) && name !== role)
    .map(([name, value]): [string, unknown] => [
      name.slice(role.length).replace(/^./, (first) => first.toLowerCase()),
      value,
    ]);
  return Object.fromEntries(own) as Options;
}

export function withPrice(command: Command, role?: string): Command {
  for (const [name, help] of Object.entries(PRICE_FLAGS))
    command.option(`${flagOf(role, name)} <usd>`, help, numberOption);
  return command;
}

export function priceOf(options: PriceOptions): Price | undefined {
  const {
    inputPrice: input,
    outputPrice: output,
    cachedInputPrice: cachedInput,
    cacheWritePrice: cacheWrite,
  } = options;
  if (input !== undefined && output !== undefined) return { input, output, cachedInput, cacheWrite };
  if ((input ?? output ?? cachedInput ?? cacheWrite) === undefined) return undefined;
  throw new HubError('invalid_request', 'A price needs both an input price and an output price.');
}

/** `who` begins the help of the flag that names the model. */
export function withModel(
  command: Command,
  who: string,
  { role, required = false }: { role?: string; required?: boolean } = {},
): Command {
  const flag = (name: string): string => flagOf(role, name);
  const named = `${who}: its name at ${flag('base-url')}, or a saved model's label`;
  command
    .addOption(new Option(`${flag('model')} <name>`, named).makeOptionMandatory(required))
    .option(`${flag('base-url')} <url>`, 'where it is served; usually ends in /v1')
    .addOption(
      new Option(`${flag('provider')} <protocol>`, 'the protocol that it speaks').choices(providerSchema.options),
    )
    .option(`${flag('api-key-env')} <variable>`, 'the variable that holds its API key');
  return withPrice(command, role);
}

export function namedModel(options: ModelOptions & { model: string }): ModelChoice {
  const { model, baseUrl, provider, apiKeyEnv } = options;
  return { model, baseUrl, provider, apiKey: keyOf(apiKeyEnv), price: priceOf(options) };
}

/** Undefined where no model is named. Its other flags are then refused, since they would have no effect. */
export function modelOf(given: object, role?: string): ModelChoice | undefined {
  const options = ofRole<ModelOptions>(role ?? '', given);
  const { model, baseUrl, provider, apiKeyEnv } = options;
  if (model !== undefined) return namedModel({ ...options, model });
  if ((baseUrl ?? provider ?? apiKeyEnv ?? priceOf(options)) === undefined) return undefined;
  throw new HubError('invalid_request', `Name the ${role ?? 'model'} with ${flagOf(role, 'model')}.`);
}

export function withSampling(command: Command): Command {
  const efforts = samplingSchema.shape.reasoningEffort.unwrap().options;
  return command
    .option('--temperature <t>', "default: the provider's", numberOption)
    .option('--top-p <p>', "default: the provider's", numberOption)
    .option('--max-tokens <n>', 'output tokens of one reply', integerOption)
    .addOption(new Option('--reasoning-effort <level>', "default: the provider's").choices(efforts))
    .option('--seed <n>', 'each rollout samples with its own seed, derived from this one', integerOption);
}

export function samplingOf({ temperature, topP, maxTokens, reasoningEffort, seed }: Sampling): Sampling {
  return { temperature, topP, maxTokens, reasoningEffort, seed };
}
