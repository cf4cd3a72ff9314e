// A hosted model as the agent.
import type { Sampling } from '@/lib/core/model';
import type { CallResult, MeteredModel } from '../metered-model';
import { toolSpecsOf, type Playable } from './playable';

const BYTES_PER_TOKEN = 4;
/** A server that does not say how much room is left is asked for half as much each time. */
const SHORTER_ASKS = 10;
/** Far apart, or runs with the seeds 1 and 2 would share all trials but one, and a board would count them twice. */
const SEED_STRIDE = 1_000_003;

/** One seed for all trials would give the same reply each time. */
export function trialSampling(sampling: Sampling, trial: number): Sampling {
  return sampling.seed === undefined
    ? sampling
    : { ...sampling, seed: (sampling.seed + (trial - 1) * SEED_STRIDE) % 2 ** 31 };
}

export async function driveModel(episode: Playable, model: MeteredModel, chosen: Sampling): Promise<void> {
  const ask = async (given: Sampling): Promise<CallResult> =>
    model({ ...(await episode.conversation()), tools: toolSpecsOf(episode), sampling: given }, episode.msLeft);
  while (!episode.stopReason) {
    const sampling = { ...episode.sampling, ...chosen };
    let maxTokens = Math.min(sampling.maxTokens ?? Infinity, episode.tokensLeft);
    const limited = Number.isFinite(maxTokens) ? { ...sampling, maxTokens } : sampling;
    let result = await ask(limited);
    // The conversation fits, and only the longest reply allowed does not.
    for (let asks = 0; asks < SHORTER_ASKS; asks++) {
      if (result.kind !== 'context_limit' || !result.roomTokens || result.roomTokens >= maxTokens) break;
      maxTokens = result.roomTokens;
      result = await ask({ ...sampling, maxTokens });
    }
    if (result.kind !== 'reply') return episode.stop(result.kind);

    const { message, usage, ms } = result;
    // A server that reports no usage must not thereby escape the token limit.
    const outputTokens = usage?.outputTokens ?? Math.ceil(JSON.stringify(message).length / BYTES_PER_TOKEN);
    await episode.step({ message, ms, outputTokens });
  }
}
