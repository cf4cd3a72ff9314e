// A run's settings in words.
import type { RunSummary } from '@/lib/core/api/runs';
import { plural } from '@/lib/core/format';
import type { Limits } from '@/lib/core/manifest';
import type { Sampling } from '@/lib/core/model';

export const SAMPLING_LABELS: Record<keyof Sampling, string> = {
  temperature: 'Temperature',
  topP: 'Top-p',
  maxTokens: 'Max tokens',
  reasoningEffort: 'Reasoning effort',
  seed: 'Seed',
};

export const LIMIT_LABELS: Record<keyof Limits, string> = {
  turns: 'Turn limit',
  seconds: 'Time limit (s)',
  tokens: 'Token limit',
  commandSeconds: 'Command limit (s)',
};

/** "66 tasks × 8 trials" */
export function runSize({ tasks, trials, adaptive, rollouts }: RunSummary): string {
  const uneven = adaptive !== null || rollouts.total !== tasks * trials;
  return `${plural(tasks, 'task')} × ${uneven ? 'up to ' : ''}${plural(adaptive?.maxTrials ?? trials, 'trial')}`;
}

/** What tells it from a whole, standard run that was made on this version. */
export function runTags({ selection, adaptive, standard, setup, source }: RunSummary): string[] {
  return [
    selection !== 'all' && selection,
    adaptive !== null && 'adaptive',
    !standard && 'non-standard',
    setup.system !== undefined && 'own prompt',
    setup.specification === 'full' && 'full specification',
    setup.toolProtocol === 'text' && 'text tools',
    source !== null && source.kind,
  ].filter((tag) => tag !== false);
}
