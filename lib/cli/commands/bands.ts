import type { Command } from 'commander';
import { getBands, GROUP_SIZE, type Bands, type BandsQuery, type Labels } from '@/lib/core/api/bands';
import { leftOutText } from '@/lib/core/audit-status';
import { BAND_PRESETS, bandText } from '@/lib/core/band';
import { bandTitle, gradientBasis, POOLING_RULE, setupTitle, sourceTitle } from '@/lib/core/band-text';
import { formatCount, formatInterval, formatPercent, formatTrials, plural } from '@/lib/core/format';
import { parseRef } from '@/lib/core/names';
import { REF } from '../arguments';
import { call } from '../client';
import { integerOption } from '../options';
import { print, table } from '../output';
import { BAND_HELP, withSourceOptions } from './bands-options';
import { addSubsetCommands } from './subsets';

const BAR_WIDTH = 40;

function describeHistogram({ histogram }: Bands): string {
  const most = Math.max(...histogram.map(({ tasks }) => tasks));
  const bar = (mark: string, tasks: number): string => mark.repeat(Math.ceil((BAR_WIDTH * tasks) / most));
  const rows = histogram.map(({ low, high, tasks, inBand }) => [
    formatPercent(low) === formatPercent(high) ? formatPercent(low) : formatInterval([low, high]),
    formatCount(tasks),
    bar('█', inBand) + bar('░', tasks - inBand),
  ]);
  return table(['PASS RATE', 'TASKS', '█ in the band'], rows);
}

function describeLabels({ column, values, omitted }: Labels): string {
  const rows = values.map(({ value, tasks, passRate, interval, inBand }) => [
    value ?? '(none)',
    formatCount(tasks),
    formatPercent(passRate),
    formatInterval(interval),
    formatCount(inBand),
  ]);
  const rest = omitted > 0 ? `\n${plural(omitted, 'task')} with rarer labels not shown.` : '';
  return table([column.toUpperCase(), 'TASKS', 'PASS RATE', '95% INTERVAL', 'IN BAND'], rows) + rest;
}

function describeGradient(gradient: Bands['gradient']): string {
  if (gradient.all === null) return `Whether they give a gradient is unknown. ${gradientBasis(gradient)}`;
  const band = gradient.band === null ? '' : ` In the band, ${formatPercent(gradient.band)} are expected to.`;
  return `${formatPercent(gradient.all)} give a gradient. ${gradientBasis(gradient)}${band}`;
}

function describeBands(bands: Bands): string {
  const { ref, split, source, band, tasks, presets, trials, gradient, labels, warnings, setups } = bands;
  if (!source) {
    return `No model has a scored rollout on the split "${split}" of ${ref}. Run one:\nenvhub eval ${ref} --split ${split} --model NAME --trials 8`;
  }
  const facts = [
    ['Source', `${sourceTitle(source)}${source.kind === 'pooled' ? `. ${POOLING_RULE}` : ''}`],
    ['Measured', `${formatCount(tasks.measured)} of ${plural(tasks.total, 'task')}`],
    ...(bands.quarantined > 0 ? [['Quarantine', leftOutText(bands.quarantined)]] : []),
    ...(trials
      ? [['Trials', `${formatTrials(trials)} a task, with a pass rate of ${formatPercent(bands.passRate)}`]]
      : []),
    ['In the band', `${plural(tasks.inBand, 'task')}: ${bandTitle(band)}`],
    ...(['sweet-spot', 'has-signal'] as const)
      .filter((name) => bandText(BAND_PRESETS[name]) !== bandText(band))
      .map((name) => [`In ${name}`, plural(presets[name], 'task')]),
    [`Groups of ${gradient.groupSize}`, describeGradient(gradient)],
  ];
  const others = setups.map((setup) => [setup.setupHash, setupTitle(setup), formatCount(setup.scored)]);
  const adaptive = `envhub eval ${ref} --split ${split} --model NAME --adaptive ${bandText(band)}`;
  return [
    table(['Split', `${split} of ${ref}`], facts),
    trials ? describeHistogram(bands) : [],
    labels ? describeLabels(labels) : [],
    warnings.map(({ code, message }) =>
      code === 'few_trials' && !bands.resultsOnly ? `${message} An adaptive run helps:\n${adaptive}` : message,
    ),
    others.length > 1 ? table(['SETUP', 'MODEL', 'SCORED'], others) : [],
  ]
    .flat()
    .join('\n\n');
}

export function addBandCommands(program: Command): void {
  withSourceOptions(program.command('bands'))
    .description('show how hard the tasks are, and how many are worth training on')
    .argument(...REF)
    .option('--band <band>', `${BAND_HELP} (default: sweet-spot)`)
    .option('--group <size>', `rollouts in a training group (default: ${GROUP_SIZE.usual})`, integerOption)
    .option('--label <column>', "the column with the author's difficulty label")
    .action(async (text: string, options: BandsQuery, command: Command) => {
      const { version, ...params } = parseRef(text);
      print(command, await call(getBands, { params, query: { ...options, version } }), describeBands);
    });
  addSubsetCommands(program);
}
