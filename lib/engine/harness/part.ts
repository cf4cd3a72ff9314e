// A harness is a set of parts. A part never sees the task's answer.
import type { PartSpec } from '@/lib/core/manifest';
import type { ToolSpec } from '@/lib/core/model';
import type { SandboxDriver } from '@/lib/core/sandbox';
import type { ToolMessage } from '@/lib/core/transcript';

export type ToolResult = Pick<ToolMessage, 'content' | 'error'> & {
  /** The agent destroyed what the tool runs in, so the episode ends as a failure. */
  lost?: true;
};

export interface Tool extends ToolSpec {
  /**
   * `input` is a JSON object that the tool has yet to check; one that does not fit gives error `bad_call`.
   * The call ends within `seconds`, and leaves nothing of a timed-out command running.
   */
  call(input: Record<string, unknown>, seconds: number): Promise<ToolResult>;
}

export interface OpenPart {
  tools: readonly Tool[];
  /** Ends every process of the part. Safe to call twice. */
  close(): Promise<void>;
}

export interface PartContext {
  sandboxes: SandboxDriver;
  /** Aborting it makes opening and calls reject with its reason. */
  signal: AbortSignal;
}

/** Opens the part for one episode. Throws a RolloutError when it cannot. */
export type Part<Type extends PartSpec['type']> = (
  spec: Extract<PartSpec, { type: Type }>,
  context: PartContext,
) => Promise<OpenPart>;
