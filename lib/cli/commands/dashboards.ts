import { Option, type Command } from 'commander';
import * as api from '@/lib/core/api/dashboards';
import { formatP, formatPointRange } from '@/lib/core/comparison-text';
import { binLabel, familyCounts, formatScore, SOLVED } from '@/lib/core/dashboard-text';
import { formatCount, formatInterval, formatPercent, formatPoints, plural } from '@/lib/core/format';
import { excerpt } from '@/lib/core/text';
import { RUN } from '../arguments';
import { call } from '../client';
import { numberOption } from '../options';
import { print, table } from '../output';

const LEGEND = 'P passed, H partial credit, F failed, E errored, R running, W waiting; lower case does not match.';

function describeCurves({ passAtK, passAllK, trials }: api.Dashboard): string | false {
  const reach = Object.keys(passAtK).length;
  const rows = Object.entries(passAtK)
    .filter(([k]) => Number.isInteger(Math.log2(Number(k))) || Number(k) === reach)
    .map(([k, value]) => [k, formatPercent(value), formatPercent(passAllK[k] ?? null)]);
  if (reach === 0) return 'No pass@k: some task has no scored trial.';
  const short = reach < trials ? `\nNo higher k: some task has only ${plural(reach, 'scored trial')}.` : '';
  return table(['K', 'PASS@K', 'PASS^K'], rows) + short;
}

function describeSolved({ solved, tasks }: api.Dashboard): string {
  const rows = (['always', 'sometimes', 'never', 'unscored'] as const)
    .filter((name) => name !== 'unscored' || solved.unscored > 0)
    .map((name) => [SOLVED[name], formatCount(solved[name]), formatPercent(solved[name] / tasks)]);
  return table(['RELIABILITY', 'TASKS', 'SHARE'], rows);
}

function describeBrittle({ brittle }: api.Dashboard): string | false {
  const rows = brittle.map(({ id, passed, scored, preview }) => [id, `${passed}/${scored}`, excerpt(preview, 70)]);
  return rows.length > 0 && table(['MOST BRITTLE', 'PASSED', 'PROMPT'], rows);
}

function describeClasses(dashboard: api.Dashboard): string {
  const families = familyCounts(dashboard.classes);
  const total = families.reduce((sum, { rollouts }) => sum + rollouts, 0);
  const rows = families.flatMap(({ family, classes }) =>
    classes.map(({ name, rollouts }) => [
      ...[api.FAMILIES[family], api.CLASSES[name].label],
      ...[formatCount(rollouts), formatPercent(rollouts / total)],
    ]),
  );
  return table(['OUTCOME', 'CLASS', 'ROLLOUTS', 'SHARE'], rows);
}

function describeDistributions({ rewards, parts }: api.Dashboard): string | false {
  const row = (name: string, { mean, bins }: api.Distribution): string[] => {
    const filled = bins.filter(({ rollouts }) => rollouts > 0);
    return [name, formatScore(mean), filled.map((bin) => `${binLabel(bin)}: ${bin.rollouts}`).join(', ')];
  };
  const rows = [
    row('Reward', rewards),
    ...parts.map((part) => row(`${part.name} (weight ${part.weight})`, part.scores)),
  ];
  return rewards.mean !== null && table(['SCORE', 'MEAN', 'ROLLOUTS BY VALUE'], rows);
}

function describeErrors({ errors }: api.Dashboard): string | false {
  const rows = errors.map(({ kind, rollouts, message }) => [kind, formatCount(rollouts), excerpt(message, 120)]);
  return rows.length > 0 && table(['ERROR', 'ROLLOUTS', 'MESSAGE'], rows);
}

function describeBreakdown({ breakdown, columns }: api.Dashboard): string | false {
  const choices = columns.length > 0 && `Columns for --by: ${columns.map(({ name }) => name).join(', ')}`;
  if (!breakdown) return choices;
  const { column, groups, omitted } = breakdown;
  const rows = groups.map(({ value, tasks, rollouts, passRate, interval }) => [
    ...[value ?? '(no value)', formatCount(tasks), `${rollouts.scored}/${rollouts.total}`],
    ...[formatPercent(passRate), formatInterval(interval)],
  ]);
  return [
    table([column, 'TASKS', 'SCORED', 'PASS RATE', '95% INTERVAL'], rows),
    omitted.values > 0 && `Left out: ${plural(omitted.values, 'rarer value')}, ${plural(omitted.tasks, 'task')}.`,
    columns.length > 1 && choices,
  ]
    .filter(Boolean)
    .join('\n');
}

function describeGap({ specification }: api.Dashboard): string | false {
  if (!specification) return false;
  const { given, gap } = specification;
  if (!gap) return `For the specification gap, run the same setup with${given === 'full' ? 'out' : ''} --full-spec.`;
  const rows = (['full', 'vague'] as const).map((side) => [side, gap[side].runId, formatPercent(gap[side].passRate)]);
  return [
    table(['SPECIFICATION', 'RUN', 'PASS RATE'], rows),
    `Gap: ${formatPoints(gap.difference)} points (95%: ${formatPointRange(gap.interval)}; p ${formatP(gap.p)}), paired over ${plural(gap.tasks, 'task')}.`,
    ...gap.caveats,
  ].join('\n');
}

function describeFaults({ faults }: api.Dashboard): string | false {
  if (!faults) return false;
  const { injected, struck, spared } = faults;
  return `${plural(injected, 'injected fault')}. Passed: ${struck.passed}/${struck.scored} rollouts with one, ${spared.passed}/${spared.scored} without.`;
}

function describeDashboard(dashboard: api.Dashboard): string {
  const { runId, tasks, trials, classes } = dashboard;
  const rollouts = Object.values(classes).reduce((sum, count) => sum + count, 0);
  const reliability = trials > 1 ? [describeCurves, describeSolved, describeBrittle] : [];
  const sections = [
    ...reliability,
    describeGap,
    describeFaults,
    describeClasses,
    describeDistributions,
    describeErrors,
    describeBreakdown,
  ];
  return [
    `Run ${runId}: ${plural(tasks, 'task')} × ${rollouts === tasks * trials ? '' : 'up to '}${plural(trials, 'trial')}`,
    ...sections.map((one) => one(dashboard)),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function describeGrid({ tasks, matches }: api.Grid): string {
  if (tasks.length === 0) return 'No task matches.';
  const rows = tasks.map(([position, id, cells]) => [String(position), id, cells]);
  const count = `${plural(matches, 'rollout')} in ${plural(tasks.length, 'task')}.`;
  return `${table(['POSITION', 'TASK', 'TRIALS'], rows)}\n${count} ${LEGEND}`;
}

async function wholeGrid(id: string, filter: api.GridFilter): Promise<api.Grid> {
  const page = (cursor?: string): Promise<api.Grid> =>
    call(api.getGrid, { params: { id }, query: { ...filter, cursor, limit: api.GRID_PAGE } });
  let grid = await page();
  while (grid.nextCursor) {
    const { tasks, nextCursor } = await page(grid.nextCursor);
    grid = { ...grid, tasks: grid.tasks.concat(tasks), nextCursor };
  }
  return grid;
}

export function addDashboardCommands(program: Command): void {
  program
    .command('dashboard')
    .description("print a run's reliability, rewards and causes of failure")
    .argument(...RUN)
    .option('--by <column>', 'break the score down by this metadata column')
    .action(async (id: string, { by }: { by?: string }, command: Command) => {
      print(command, await call(api.getDashboard, { params: { id }, query: { by } }), describeDashboard);
    });

  program
    .command('grid')
    .description("print a run's task × trial grid, all pages")
    .argument(...RUN)
    .addOption(new Option('--faults <any>', 'rollouts with or without an injected fault').choices(['some', 'none']))
    .addOption(new Option('--outcome <class>', 'tasks with such a rollout').choices(api.outcomeFilterSchema.options))
    .addOption(
      new Option('--solved <how-often>', 'tasks by how many of their trials passed').choices(api.solvedSchema.options),
    )
    .option('--task <id>', 'only this task')
    .option('--column <name>', 'with --value, tasks whose metadata column holds it; alone, tasks that lack it')
    .option('--value <text>', 'what --column must hold')
    .option('--part <name>', 'apply --min and --max to this part of the rubric')
    .option('--min <reward>', 'tasks with a rollout that got at least this', numberOption)
    .option('--max <reward>', 'tasks with a rollout that got at most this', numberOption)
    .addOption(
      new Option('--sort <order>', "default: position, the dataset's order").choices(api.gridSortSchema.options),
    )
    .action(async (id: string, filter: api.GridFilter, command: Command) => {
      print(command, await wholeGrid(id, filter), describeGrid);
    });
}
