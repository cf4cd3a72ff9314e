import { Option, type Command } from 'commander';
import * as api from '@/lib/core/api/models';
import { HubError } from '@/lib/core/errors';
import { formatPrice, formatRateLimit } from '@/lib/core/model-text';
import { providerSchema, type RateLimit } from '@/lib/core/model';
import { PRESETS } from '@/lib/core/presets';
import { call } from '../client';
import { keyOf, priceOf, withPrice, type PriceOptions } from '../model-choice';
import { numberOption } from '../options';
import { print, table } from '../output';
import { addEndpointCommands } from './endpoints';

interface ConnectionOptions {
  provider?: string;
  baseUrl?: string;
  model?: string;
  apiKeyEnv?: string;
  owner?: string;
}

interface SavedOptions extends ConnectionOptions, PriceOptions {
  label?: string;
  removeKey?: boolean;
  removePrice?: boolean;
  requestsPerMinute?: number;
  tokensPerMinute?: number;
  removeRateLimit?: boolean;
}

function connectionChanges({ provider, baseUrl, model, apiKeyEnv }: ConnectionOptions): api.ConnectionChanges {
  const preset = PRESETS.find(({ id }) => id === provider);
  return {
    provider: preset?.provider,
    // "openai" and "anthropic" also name protocols, so a given URL wins over the preset's.
    baseUrl: baseUrl ?? preset?.baseUrl,
    model,
    apiKey: keyOf(apiKeyEnv),
  };
}

function connectionOf(options: ConnectionOptions): api.Connection {
  const { baseUrl, model, ...rest } = connectionChanges(options);
  if (!model) throw new HubError('invalid_request', 'Name the model with --model.');
  if (!baseUrl) throw new HubError('invalid_request', 'Say where the model is served, with --provider or --base-url.');
  return { baseUrl, model, ...rest };
}

/** A rate that is not given stays as it was. */
function rateLimitOf(options: SavedOptions, before?: RateLimit | null): RateLimit {
  return {
    requestsPerMinute: options.requestsPerMinute ?? before?.requestsPerMinute,
    tokensPerMinute: options.tokensPerMinute ?? before?.tokensPerMinute,
  };
}

async function allModels(owner?: string): Promise<api.ModelList> {
  // A user can save fewer models than one page holds.
  return call(api.listModels, { query: { limit: 1000, owner } });
}

async function findModel(labelOrId: string, owner?: string): Promise<api.SavedModel> {
  const { models } = await allModels(owner);
  const model = models.find(({ id }) => id === labelOrId) ?? models.find(({ label }) => label === labelOrId);
  if (model) return model;
  throw new HubError('not_found', `You have no saved model "${labelOrId}". See yours with: envhub models list`);
}

function describeModels({ models }: api.ModelList): string {
  if (models.length === 0) return 'No saved models. Add one with: envhub models add --help';
  return table(
    ['ID', 'LABEL', 'MODEL', 'BASE URL', 'KEY', 'PRICE PER MILLION', 'RATE LIMIT'],
    models.map(({ id, label, model, baseUrl, verified, hasKey, price, rateLimit }) => [
      id,
      label,
      model,
      verified ? `${baseUrl} (verified)` : baseUrl,
      hasKey ? 'saved' : 'none',
      formatPrice(price),
      formatRateLimit(rateLimit),
    ]),
  );
}

const OWNER_OPTION = ['--owner <team>', "a team's models, instead of your own"] as const;

function withConnection(command: Command): Command {
  const presets = PRESETS.map(({ id }) => id);
  return command
    .option(...OWNER_OPTION)
    .addOption(
      new Option('--provider <name>', 'sets the protocol, and the base URL unless one is given').choices(presets),
    )
    .option('--base-url <url>', 'where the model is served; usually ends in /v1')
    .option('--model <name>', "the model's name at the endpoint")
    .option('--api-key-env <variable>', 'the variable that holds the API key');
}

function withDetails(command: Command): Command {
  return withPrice(withConnection(command))
    .option('--label <text>', "what you call it (default: the model's name)")
    .option('--requests-per-minute <n>', "the provider's limit, which all runs and workers share", numberOption)
    .option('--tokens-per-minute <n>', 'the same for tokens, input and output together', numberOption);
}

/** On a saved model, a protocol's name changes only the protocol: it must not move the model to that company's URL. */
function changesOf(options: ConnectionOptions): api.ConnectionChanges {
  const changes = connectionChanges(options);
  return providerSchema.safeParse(options.provider).success ? { ...changes, baseUrl: options.baseUrl } : changes;
}

export function addModelCommands(program: Command): void {
  const models = program.command('models').description('save models, with their keys and prices');

  models
    .command('list', { isDefault: true })
    .description('list your saved models')
    .option(...OWNER_OPTION)
    .action(async ({ owner }: ConnectionOptions, command: Command) =>
      print(command, await allModels(owner), describeModels),
    );

  withDetails(models.command('add'))
    .description('save a model')
    .action(async (options: SavedOptions, command: Command) => {
      const body = {
        ...connectionOf(options),
        label: options.label,
        price: priceOf(options),
        rateLimit: rateLimitOf(options),
        owner: options.owner,
      };
      const saved = await call(api.createModel, { body });
      print(
        command,
        saved,
        ({ id, label }) =>
          `Saved ${label}. Try it with: envhub models test ${id}${options.owner ? ` --owner ${options.owner}` : ''}`,
      );
    });

  withDetails(models.command('edit'))
    .description('change a saved model; a new base URL needs the key again')
    .argument('<model>', 'its label or id')
    .addOption(new Option('--remove-key', 'forget the key').conflicts('apiKeyEnv'))
    .addOption(
      new Option('--remove-price', 'forget the price').conflicts([
        'inputPrice',
        'outputPrice',
        'cachedInputPrice',
        'cacheWritePrice',
      ]),
    )
    .addOption(
      new Option('--remove-rate-limit', 'forget the rate limit').conflicts(['requestsPerMinute', 'tokensPerMinute']),
    )
    .action(async (labelOrId: string, options: SavedOptions, command: Command) => {
      const body = {
        ...changesOf(options),
        ...(options.removeKey && { apiKey: null }),
        label: options.label,
        price: options.removePrice ? null : priceOf(options),
      };
      const saved = await findModel(labelOrId, options.owner);
      const rateLimit = options.removeRateLimit ? null : rateLimitOf(options, saved.rateLimit);
      const updated = await call(api.updateModel, { params: { id: saved.id }, body: { ...body, rateLimit } });
      print(command, updated, ({ label }) => `Saved ${label}.`);
    });

  withConnection(models.command('test'))
    .description('send one tiny request to a model; exits with 1 if it fails')
    .argument('[model]', 'the label or id of a saved model; without one, give the options')
    .action(async (labelOrId: string | undefined, options: ConnectionOptions, command: Command) => {
      const result = labelOrId
        ? await call(api.testModel, {
            params: { id: (await findModel(labelOrId, options.owner)).id },
            body: changesOf(options),
          })
        : await call(api.testConnection, { body: connectionOf(options) });
      print(command, result, (test) =>
        test.ok ? `Connected. The model answered in ${test.ms} ms: ${JSON.stringify(test.reply)}` : test.message,
      );
      if (!result.ok) process.exitCode = 1;
    });

  models
    .command('delete')
    .description('delete a saved model and its key')
    .argument('<model>', 'its label or id')
    .option(...OWNER_OPTION)
    .action(async (labelOrId: string, { owner }: ConnectionOptions, command: Command) => {
      const { id } = await findModel(labelOrId, owner);
      print(command, await call(api.deleteModel, { params: { id } }), ({ label }) => `Deleted ${label}.`);
    });

  addEndpointCommands(program);
}
