// The flags that say who plays a simulated user or another seat.
import type { Command } from 'commander';
import type { ModelChoice } from '@/lib/core/api/runs';
import { HubError } from '@/lib/core/errors';
import { namedModel, ofRole, PRICE_FLAGS, type InRole, type PriceOptions } from './model-choice';
import { collect, numberOption } from './options';

/** Each value is for one role, or for all. */
type Settings = Partial<Record<'baseUrl' | 'apiKeyEnv' | keyof PriceOptions, string[]>>;

export interface CastOptions extends InRole<'cast', Settings> {
  cast?: string[];
}

const FOR_ROLE = /^([a-z][a-z0-9-]*)=(.+)$/s;

function collectPrice(text: string, earlier?: string[]): string[] {
  numberOption(FOR_ROLE.exec(text)?.[2] ?? text);
  return collect(text, earlier);
}

export function withCastChoice(command: Command): Command {
  command
    .optionsGroup('The cast, where models play a user or other seats:')
    .option('--cast <role=model>', 'who plays a role such as user: a saved model, or its name at the base URL', collect)
    .option('--cast-base-url <[role=]url>', 'without a role, for all of them', collect)
    .option('--cast-api-key-env <[role=]variable>', 'the variable that holds the API key', collect);
  for (const [name, help] of Object.entries(PRICE_FLAGS))
    command.option(`--cast-${name} <[role=]usd>`, help, collectPrice);
  return command;
}

export function byRole(flag: string, given: readonly string[] = []): [role: string, value: string][] {
  return given.map((text) => {
    const [, role, value] = FOR_ROLE.exec(text) ?? [];
    if (role && value) return [role, value];
    throw new HubError('invalid_request', `${flag} takes a role and a value, such as user=${text}.`);
  });
}

function memberOf(role: string, model: string, settings: Settings): ModelChoice {
  const text = (name: keyof Settings): string | undefined =>
    settings[name]?.findLast((value) => value.startsWith(`${role}=`))?.slice(role.length + 1) ??
    settings[name]?.findLast((value) => !FOR_ROLE.test(value));
  const price = (name: keyof PriceOptions): number | undefined => (text(name) ? Number(text(name)) : undefined);
  return namedModel({
    model,
    baseUrl: text('baseUrl'),
    apiKeyEnv: text('apiKeyEnv'),
    inputPrice: price('inputPrice'),
    outputPrice: price('outputPrice'),
    cachedInputPrice: price('cachedInputPrice'),
    cacheWritePrice: price('cacheWritePrice'),
  });
}

export function castChoices(options: CastOptions): Record<string, ModelChoice> | undefined {
  const models = new Map(byRole('--cast', options.cast));
  const settings = ofRole<Settings>('cast', options);
  for (const value of Object.values(settings).flat()) {
    const role = FOR_ROLE.exec(value)?.[1];
    if (role === undefined ? models.size > 0 : models.has(role)) continue;
    throw new HubError('invalid_request', `Name the model with --cast ${role ?? 'ROLE'}=MODEL.`);
  }
  if (models.size === 0) return undefined;
  return Object.fromEntries([...models].map(([role, model]) => [role, memberOf(role, model, settings)]));
}
