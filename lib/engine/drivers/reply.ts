// An agent whose one reply is known beforehand: a baseline, or a completion sent in to be scored.
import type { Episode } from '../episode';

export function driveReply(episode: Episode, content: string): Promise<void> {
  return episode.step({ message: { role: 'assistant', content, finish: 'stop' }, ms: 0, outputTokens: 0 });
}
