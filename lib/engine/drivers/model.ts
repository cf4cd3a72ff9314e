// A hosted model as the agent.
import type { Sampling } from '@/lib/core/model';
import type { Episode } from '../episode';
import type { MeteredModel } from '../metered-model';

const BYTES_PER_TOKEN = 4;

/** One seed for all trials would give the same reply each time. */
export function trialSampling(sampling: Sampling, trial: number): Sampling {
  return sampling.seed === undefined ? sampling : { ...sampling, seed: (sampling.seed + trial - 1) % 2 ** 31 };
}

export async function driveModel(episode: Episode, model: MeteredModel, sampling: Sampling): Promise<void> {
  const tools = episode.tools.map(({ name, description, parameters }) => ({ name, description, parameters }));
  while (!episode.stopReason) {
    const maxTokens = Math.min(sampling.maxTokens ?? Infinity, episode.tokensLeft);
    const limited = Number.isFinite(maxTokens) ? { ...sampling, maxTokens } : sampling;
    const result = await model({ messages: episode.messages, tools, sampling: limited }, episode.msLeft);
    if (result.kind !== 'reply') return episode.stop(result.kind);

    const { message, usage, ms } = result;
    // A server that reports no usage must not thereby escape the token limit.
    const outputTokens = usage?.outputTokens ?? Math.ceil(JSON.stringify(message).length / BYTES_PER_TOKEN);
    await episode.step({ message, ms, outputTokens });
  }
}
