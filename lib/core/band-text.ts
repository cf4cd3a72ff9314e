// Bands and their sources in words, the same on a page and in the CLI.
import type { Bands, DifficultySource } from './api/bands';
import type { BoardSetup } from './api/leaderboards';
import { BAND_PRESETS, bandText, type Band } from './band';
import { plural } from './format';

export type PresetName = keyof typeof BAND_PRESETS;

export const PRESET_TITLES: Record<PresetName, string> = { 'sweet-spot': 'Sweet spot', 'has-signal': 'Has signal' };

export function presetOf(band: Band): PresetName | null {
  if (!band.inclusive) return 'has-signal';
  return bandText(band) === bandText(BAND_PRESETS['sweet-spot']) ? 'sweet-spot' : null;
}

export function percentOf(share: number): number {
  return Number((share * 100).toFixed(2));
}

/** "10–70%", or "above 0, below 90%". */
export function bandRange({ low, high, inclusive }: Band): string {
  if (!inclusive) return `above ${percentOf(low)}, below ${percentOf(high)}%`;
  return low === high ? `${percentOf(low)}%` : `${percentOf(low)}–${percentOf(high)}%`;
}

export function bandTitle(band: Band): string {
  const preset = presetOf(band);
  return preset ? `${PRESET_TITLES[preset]} (${bandRange(band)})` : bandRange(band);
}

/** A model's name, with what tells it from its namesakes and from a model that the hub ran. */
export function setupTitle({ model, differences, origin, uploader }: BoardSetup): string {
  const kind = origin === 'upload' ? [`uploaded by ${uploader}`] : origin === 'baseline' ? ['baseline'] : [];
  const notes = [...differences, ...kind, ...(origin === 'outside' ? [`outside agent of ${uploader}`] : [])];
  return notes.length > 0 ? `${model} (${notes.join(', ')})` : model;
}

export function sourceTitle({ kind, setup, setups, runs }: DifficultySource): string {
  if (!setup) return `${plural(setups, 'setup')} pooled`;
  return `${setupTitle(setup)}, ${kind === 'run' ? `run ${runs.join()}` : plural(runs.length, 'run')}`;
}

export const POOLING_RULE =
  'Each setup weighs the same in a task’s rate, however many trials it ran. Baselines and adaptive runs are left out.';

export function gradientBasis({ all, method, groupSize }: Bands['gradient']): string {
  if (all === null) return 'It takes two trials of a task to tell.';
  return method === 'counted'
    ? `Counted over all groups of ${groupSize} among the trials.`
    : 'Predicted under a prior fitted to the tasks.';
}
