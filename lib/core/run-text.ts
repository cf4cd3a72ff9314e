// How pages and the CLI word a run's states.
import { plural } from './format';
import type { PauseReason } from './outcome';
import type { StopReason } from './transcript';

export const PAUSES: Record<PauseReason, { title: string; fix: string }> = {
  key_refused: { title: 'The key was refused', fix: 'Resume with another key.' },
  unknown_model: {
    title: 'The endpoint does not know this model',
    fix: 'Resume once it serves the model, or start a new run with the right name.',
  },
  bad_parameter: {
    title: 'The endpoint refused a parameter',
    fix: 'Start a new run with other sampling, or resume once the endpoint accepts it.',
  },
  quota_spent: { title: "The provider's quota is spent", fix: 'Resume once there is more, or with another key.' },
  endpoint_blocked: { title: 'The endpoint is blocked', fix: "Resume once the hub's operator allows its host." },
  budget_reached: { title: 'The budget is reached', fix: 'Resume with a higher budget.' },
  store_refused: { title: "The hub's storage needs its operator", fix: 'Resume once that is mended.' },
};

export const STOP_REASONS: Record<StopReason, string> = {
  finished: 'Finished',
  refused: 'Refused',
  truncated: 'Reply cut off',
  turn_limit: 'Turn limit',
  token_limit: 'Token limit',
  time_limit: 'Time limit',
  context_limit: 'Context full',
  sandbox_lost: 'Sandbox destroyed',
  abandoned: 'Abandoned',
};

export const OUTSIDE_MEANING =
  "An agent outside this hub played these episodes, and the hub scored them. The hub has only its owner's word for its name, and cannot tell what it knew of the tasks.";

export function expiryText(expiredAt: string): string {
  return `This transcript expired on ${expiredAt.slice(0, 10)}, with its files and images. Its scores are kept.`;
}

export function expiredText(expired: number): string {
  return `${plural(expired, 'transcript has', 'transcripts have')} expired`;
}

export function unsearchedText(expired: number): string {
  return `${plural(expired, 'transcript')} of this run ${expired === 1 ? 'has' : 'have'} expired, and cannot be searched.`;
}
