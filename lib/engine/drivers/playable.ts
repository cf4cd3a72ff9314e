// What a driver needs of an episode. A part can then drive one too, as the seats do for the other agents.
import type { ModelRequest, Sampling, ToolSpec } from '@/lib/core/model';
import type { AssistantMessage, StopReason } from '@/lib/core/transcript';

export interface Action {
  message: AssistantMessage;
  /** The agent's own time: no queueing, backing off or failed calls. */
  ms: number;
  outputTokens: number;
}

export interface Playable {
  readonly stopReason: StopReason | null;
  readonly tools: readonly ToolSpec[];
  readonly sampling: Sampling;
  readonly msLeft: number;
  readonly tokensLeft: number;
  conversation(): Promise<Pick<ModelRequest, 'messages' | 'images'>>;
  step(action: Action): Promise<void>;
  stop(reason: StopReason): void;
}

/** The tools as an agent is told of them. */
export function toolSpecsOf({ tools }: Playable): ToolSpec[] {
  return tools.map(({ name, description, parameters }) => ({ name, description, parameters }));
}
