import { createHash } from 'node:crypto';
import { canonicalJson } from '@/lib/core/json';
import type { Setup } from '@/lib/core/setup';

/** The sampling seed is left out, so that runs with different seeds are pooled and nobody can pick a lucky one. */
export function setupHash(setup: Setup): string {
  const { agent } = setup;
  const unseeded = agent.kind === 'model' ? { ...agent, sampling: { ...agent.sampling, seed: undefined } } : agent;
  return createHash('sha256')
    .update(canonicalJson({ ...setup, agent: unseeded }))
    .digest('hex')
    .slice(0, 24);
}
