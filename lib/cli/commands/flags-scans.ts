// scan: apply the rules to a run, or have a model read it against a question.
import { Option, type Command } from 'commander';
import * as api from '@/lib/core/api/flags';
import { scanFigures } from '@/lib/core/scan-text';
import { isUnderWay } from '@/lib/core/under-way';
import { RUN, WAIT } from '../arguments';
import { call } from '../client';
import { keyOf, modelOf, withModel, type ModelOptions } from '../model-choice';
import { numberOption } from '../options';
import { print, table } from '../output';
import { allPages } from '../pages';
import { workReporter } from '../waiting';

const SCAN = ['<scan>', "the scan's id"] as const;

interface ScanOptions extends ModelOptions {
  question?: string;
  owner?: string;
  passed?: boolean;
  budget?: number;
  wait?: boolean;
}

function describe(scan: api.Scan): string {
  const { id, status, model, question, message, unreadable } = scan;
  return [
    `Scan ${id}: ${status}`,
    model ? `${model} reads against: ${question}` : 'It applies the rules.',
    scanFigures(scan).join(', '),
    message,
    isUnderWay(scan) && `Follow it with: envhub scan show ${id} --wait`,
    !isUnderWay(scan) && (status !== 'completed' || unreadable > 0) && `Go on with: envhub scan resume ${id}`,
  ]
    .filter(Boolean)
    .join('\n');
}

const report = workReporter((id) => call(api.getScan, { params: { id } }), describe);

export function addScanCommands(program: Command): void {
  const scan = program.command('scan').description("flag a run's rollouts by the rules, or by a model's reading");
  const start = scan
    .command('start')
    .description('apply the rules to a run, or with --question have a model read its transcripts')
    .argument(...RUN)
    .option('--question <text>', 'a yes raises a model-labelled flag');
  withModel(start, 'the model that reads')
    .option('--owner <team>', "use a team's saved model")
    .option('--passed', 'only rollouts that passed')
    .option('--budget <usd>', 'pause before spending more than this', numberOption)
    .option(...WAIT)
    .action(async (id: string, options: ScanOptions, command: Command) => {
      const { question, owner, passed: onlyPassed, budget: budgetUsd, wait } = options;
      const body = { question, reader: modelOf(options), owner, onlyPassed, budgetUsd };
      await report(command, await call(api.startScan, { params: { id }, body }), wait);
    });

  scan
    .command('list')
    .description("list a run's latest scans")
    .argument(...RUN)
    .action(async (id: string, _options: unknown, command: Command) => {
      const listed = await call(api.listScans, { params: { id } });
      print(command, listed, ({ scans }) => scans.map(describe).join('\n\n') || 'The run has not been scanned.');
    });

  scan
    .command('show')
    .description("print a scan's progress and cost")
    .argument(...SCAN)
    .option(...WAIT)
    .action(async (id: string, { wait }: ScanOptions, command: Command) => {
      await report(command, await call(api.getScan, { params: { id } }), wait);
    });

  scan
    .command('answers')
    .description('print what the model said of each transcript')
    .argument(...SCAN)
    .addOption(new Option('--answer <answer>', 'only these').choices(api.scanAnswerSchema.shape.answer.options))
    .action(async (id: string, { answer }: Partial<Pick<api.ScanAnswer, 'answer'>>, command: Command) => {
      const all = await allPages('answers', (page) =>
        call(api.listScanAnswers, { params: { id }, query: { ...page, answer } }),
      );
      print(command, all, ({ answers }) =>
        table(
          ['ROLLOUT', 'ANSWER', 'REASON'],
          answers.map((one) => [one.rolloutId, one.answer, one.reason]),
        ),
      );
    });

  scan
    .command('cancel')
    .description('stop a scan, keeping its flags')
    .argument(...SCAN)
    .action(async (id: string, _options: unknown, command: Command) => {
      await report(command, await call(api.cancelScan, { params: { id } }));
    });

  scan
    .command('resume')
    .description('go on with a scan, and ask again where no answer could be read')
    .argument(...SCAN)
    .option('--budget <usd>', 'a new budget', numberOption)
    .option('--api-key-env <variable>', 'the variable that holds a new API key')
    .option(...WAIT)
    .action(async (id: string, options: ScanOptions, command: Command) => {
      const body = { budgetUsd: options.budget, apiKey: keyOf(options.apiKeyEnv) };
      await report(command, await call(api.resumeScan, { params: { id }, body }), options.wait);
    });
}
