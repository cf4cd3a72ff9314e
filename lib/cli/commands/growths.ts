// grow: have a model propose variants of tasks, and accept those that pass every gate.
import { Option, type Command } from 'commander';
import * as api from '@/lib/core/api/growths';
import { bandRange } from '@/lib/core/band-text';
import { plural } from '@/lib/core/format';
import { passesOf, spendingText, variantState } from '@/lib/core/growth-text';
import { jsonText } from '@/lib/core/json';
import { parseRef } from '@/lib/core/names';
import { promptText } from '@/lib/core/task';
import { isUnderWay } from '@/lib/core/under-way';
import { ENVIRONMENT, REF, WAIT } from '../arguments';
import { call } from '../client';
import { keyOf, modelOf, namedModel, ofRole, priceOf, withModel, withPrice, type ModelOptions } from '../model-choice';
import { integerOption, numberOption } from '../options';
import { print } from '../output';
import { workReporter } from '../waiting';
import { BAND_HELP } from './bands-options';

const GROWTH = ['<growth>', "the growth's id"] as const;

interface GrowOptions
  extends Omit<api.GrowthRequest, 'proposer' | 'checker' | 'setupPrice' | 'budgetUsd'>, ModelOptions {
  model: string;
  budget?: number;
  wait?: boolean;
}

type ResumeOptions = Pick<GrowOptions, 'budget' | 'apiKeyEnv' | 'wait'> & { keyFor?: keyof api.Growth['models'] };

function describe(growth: api.Growth): string {
  const { id, status, models, variants, environment, split, band, message } = growth;
  const stopped = Object.entries(variants.rejected).flatMap(([gate, n]) => (n > 0 ? `${n} stopped at ${gate}` : []));
  return [
    `Growth ${id}: ${status}`,
    `${models.proposer} grows "${split}" of ${environment}, for ${models.setup} at ${bandRange(band)}.`,
    [`${variants.passed} of ${plural(variants.total, 'variant')} passed`, ...stopped, spendingText(growth)].join(', '),
    message,
    isUnderWay(growth) ? `Follow it with: envhub grow show ${id} --wait` : `Read them with: envhub grow variants ${id}`,
    status === 'paused' && `Go on with: envhub grow resume ${id}`,
    variants.passed > 0 && `Accept them with: envhub grow accept ${id}`,
  ]
    .filter(Boolean)
    .join('\n');
}

function describeVariant(variant: api.Variant): string {
  const { number, direction, parent, task, reason, trials } = variant;
  return [
    `${number}. ${variantState(variant)}: ${direction} than ${parent.id}`,
    task && `${promptText(task.prompt)}\nAnswer: ${jsonText(task.answer)}`,
    reason ?? (trials.length > 0 && `The setup passed ${passesOf(trials)} of ${plural(trials.length, 'trial')}.`),
  ]
    .filter(Boolean)
    .join('\n');
}

const report = workReporter((id) => call(api.getGrowth, { params: { id } }), describe);

function addStartCommand(grow: Command): void {
  const start = grow
    .command('start')
    .description("propose variants of the tasks near a band's bounds, and test them")
    .argument(...REF)
    .option('--run <id>', 'take pass rates and the setup from this run')
    .option('--setup <setup>', 'or from all runs of a setup, by its hash or model (default: the best measured)')
    .option('--split <name>', "of the parents (default: the run's, or else test)")
    .option('--band <band>', BAND_HELP)
    .addOption(new Option('--direction <way>', 'default: auto').choices(['auto', 'harder', 'easier']))
    .option('--variants <n>', `how many to propose (default: ${api.GROWTH_DEFAULTS.variants})`, integerOption)
    .option('--attempts <n>', `independent attempts (default: ${api.GROWTH_DEFAULTS.attempts})`, integerOption)
    .option('--agree <n>', 'how many of them must pass (default: 4 in 5)', integerOption)
    .option('--trials <n>', `by the setup (default: ${api.GROWTH_DEFAULTS.trials})`, integerOption)
    .option('--owner <team>', 'the team that pays')
    .option('--budget <usd>', 'pause before spending more than this', numberOption)
    .option(...WAIT)
    .optionsGroup('The proposer:');
  withModel(start, 'the model that writes variants', { required: true }).optionsGroup(
    'The checker (default: the proposer):',
  );
  withModel(start, 'the model that makes the independent attempts', { role: 'checker' });
  withPrice(start.optionsGroup("The setup's price, if its run has none:"), 'setup').action(
    async (text: string, options: GrowOptions, command: Command) => {
      const { owner, name, version } = parseRef(text);
      const { run, setup, split, band, direction } = options;
      const { variants, attempts, agree, trials, budget: budgetUsd } = options;
      const body = {
        ...{ run, setup, split, band, direction, variants, attempts, agree, trials, budgetUsd },
        proposer: namedModel(options),
        checker: modelOf(options, 'checker'),
        setupPrice: priceOf(ofRole('setup', options)),
        owner: options.owner,
      };
      const growth = await call(api.startGrowth, { params: { owner, name }, query: { version }, body });
      await report(command, growth, options.wait);
    },
  );
}

export function addGrowthCommands(program: Command): void {
  const grow = program.command('grow').description('have a model add harder or easier tasks to an environment');
  addStartCommand(grow);

  grow
    .command('list')
    .description("list an environment's latest growths")
    .argument(...ENVIRONMENT)
    .action(async (text: string, _options: unknown, command: Command) => {
      const { owner, name } = parseRef(text);
      const listed = await call(api.listGrowths, { params: { owner, name } });
      print(command, listed, ({ growths }) => growths.map(describe).join('\n\n') || 'It has not been grown.');
    });

  grow
    .command('show')
    .description("print a growth's progress and cost")
    .argument(...GROWTH)
    .option(...WAIT)
    .action(async (id: string, { wait }: { wait?: boolean }, command: Command) => {
      await report(command, await call(api.getGrowth, { params: { id } }), wait);
    });

  grow
    .command('variants')
    .description('print each variant, and the gate that stopped it')
    .argument(...GROWTH)
    .action(async (id: string, _options: unknown, command: Command) => {
      const listed = await call(api.listVariants, { params: { id } });
      print(command, listed, ({ variants }) => variants.map(describeVariant).join('\n\n'));
    });

  grow
    .command('accept')
    .description('put variants that have passed into a draft of the next version')
    .argument(...GROWTH)
    .argument('[numbers...]', 'of the variants (default: all that have passed)')
    .option('--into <split>', 'default: their own if it is a training split, or else grown')
    .action(async (id: string, numbers: string[], { into }: { into?: string }, command: Command) => {
      const variants = numbers.length > 0 ? numbers.map((number) => integerOption(number)) : undefined;
      const accepted = await call(api.acceptVariants, { params: { id }, body: { variants, into } });
      print(
        command,
        accepted,
        ({ draftId, version, split, variants: taken }) =>
          `The draft of ${version} has ${plural(taken.length, 'variant')} in "${split}". Publish it at /publish/${draftId}`,
      );
    });

  grow
    .command('cancel')
    .description('end a growth, keeping the variants that have passed')
    .argument(...GROWTH)
    .action(async (id: string, _options: unknown, command: Command) => {
      await report(command, await call(api.cancelGrowth, { params: { id } }));
    });

  grow
    .command('resume')
    .description('go on with a paused growth')
    .argument(...GROWTH)
    .option('--budget <usd>', 'a new budget', numberOption)
    .option('--api-key-env <variable>', 'the variable that holds a new API key')
    .addOption(
      new Option('--key-for <model>', 'whose key it is (default: proposer)').choices(api.growthRoleSchema.options),
    )
    .option(...WAIT)
    .action(async (id: string, { budget, apiKeyEnv, keyFor, wait }: ResumeOptions, command: Command) => {
      const body = { budgetUsd: budget, apiKey: keyOf(apiKeyEnv), keyFor };
      await report(command, await call(api.resumeGrowth, { params: { id }, body }), wait);
    });
}
