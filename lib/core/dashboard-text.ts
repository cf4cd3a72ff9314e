// A dashboard's figures in the words that its page and the CLI share.
import {
  CLASSES,
  familySchema,
  rolloutClassSchema,
  type Dashboard,
  type Distribution,
  type Family,
  type RolloutClass,
  type Solved,
} from './api/dashboards';

export const SOLVED: Record<Solved, string> = {
  always: 'Always solved',
  sometimes: 'Sometimes solved',
  never: 'Never solved',
  ever: 'Solved at least once',
  unscored: 'Not scored',
};

/** A reward or a score. Rounding never turns a near miss into a whole number. */
export function formatScore(value: number | null): string {
  if (value === null) return '–';
  const short = Number(value.toPrecision(Math.abs(value) < 1000 ? 3 : 7));
  return String(Number.isInteger(short) && Math.abs(value) < 10 ? Number(value.toPrecision(10)) : short);
}

export function binLabel({ from, to }: Distribution['bins'][number]): string {
  return from === to ? formatScore(from) : `${formatScore(from)} to ${formatScore(to)}`;
}

export interface FamilyCount {
  family: Family;
  rollouts: number;
  /** Only those that occur. */
  classes: { name: RolloutClass; rollouts: number }[];
}

export function familyCounts(counts: Dashboard['classes']): FamilyCount[] {
  return familySchema.options.map((family) => {
    const classes = rolloutClassSchema.options
      .filter((name) => CLASSES[name].family === family && counts[name] > 0)
      .map((name) => ({ name, rollouts: counts[name] }));
    return { family, rollouts: classes.reduce((sum, { rollouts }) => sum + rollouts, 0), classes };
  });
}
