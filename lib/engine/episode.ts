// The one place where limits are enforced and an agent's work is recorded. It never sees the task's answer.
import { DEFAULT_LIMITS, type Harness } from '@/lib/core/manifest';
import type { Prompt } from '@/lib/core/task';
import type { AssistantMessage, Message, StopReason, ToolCall } from '@/lib/core/transcript';
import { openPart } from './harness';
import type { OpenPart, PartContext, Tool, ToolResult } from './harness/part';
import type { Journal } from './journal';

export interface EpisodeOptions extends PartContext {
  harness: Harness;
  prompt: Prompt;
  journal: Journal;
}

export interface Action {
  message: AssistantMessage;
  /** The agent's own time: no queueing, backing off or failed calls. */
  ms: number;
  outputTokens: number;
}

function openingMessages({ system }: Harness, prompt: Prompt): Message[] {
  const asked = typeof prompt === 'string' ? [{ role: 'user' as const, content: prompt }] : prompt;
  return [...(system ? [{ role: 'system' as const, content: system }] : []), ...asked].map(({ role, content }) =>
    role === 'assistant' ? { role, content, finish: 'stop' } : { role, content },
  );
}

function readArguments(text: string): Record<string, unknown> | null {
  try {
    // Providers send an empty string for a call without arguments.
    const value: unknown = JSON.parse(text.trim() || '{}');
    return typeof value === 'object' && value !== null && !Array.isArray(value) ? { ...value } : null;
  } catch {
    return null;
  }
}

export class Episode {
  readonly messages: Message[] = [];
  stopReason: StopReason | null = null;
  private readonly parts: OpenPart[] = [];
  private readonly used = { turns: 0, ms: 0, tokens: 0 };

  private constructor(private readonly options: EpisodeOptions) {}

  static async open(options: EpisodeOptions): Promise<Episode> {
    const episode = new Episode(options);
    for (const message of openingMessages(options.harness, options.prompt)) episode.record(message, { given: true });
    try {
      for (const spec of options.harness.tools) episode.parts.push(await openPart(spec, options));
    } catch (error) {
      await episode.close();
      throw error;
    }
    return episode;
  }

  get tools(): Tool[] {
    return this.parts.flatMap((part) => part.tools);
  }

  /** Infinity without a limit. */
  get msLeft(): number {
    return (this.options.harness.limits.seconds ?? Infinity) * 1000 - this.used.ms;
  }

  /** Output tokens; Infinity without a limit. */
  get tokensLeft(): number {
    return (this.options.harness.limits.tokens ?? Infinity) - this.used.tokens;
  }

  async step({ message, ms, outputTokens }: Action): Promise<void> {
    if (this.stopReason) throw new Error('The episode has already stopped.');
    this.used.turns += 1;
    this.used.tokens += outputTokens;
    this.record(message, { ms });

    if (message.finish === 'refusal') return this.stop('refused');
    if (message.finish === 'length') return this.stop(this.tokensLeft <= 0 ? 'token_limit' : 'truncated');
    if (!message.toolCalls?.length) return this.stop('finished');

    await this.options.journal.save();
    for (const call of message.toolCalls) {
      if (this.msLeft <= 0) break;
      const started = performance.now();
      const { lost, ...result } = await this.callTool(call);
      this.record({ role: 'tool', callId: call.id, name: call.name, ...result }, { ms: performance.now() - started });
      if (lost) return this.stop('sandbox_lost');
    }

    if (this.msLeft <= 0) return this.stop('time_limit');
    if (this.tokensLeft <= 0) return this.stop('token_limit');
    if (this.used.turns >= (this.options.harness.limits.turns ?? DEFAULT_LIMITS.turns)) return this.stop('turn_limit');
  }

  stop(reason: StopReason): void {
    this.stopReason = reason;
    this.options.journal.append({ type: 'stop', reason });
  }

  /** Ends everything that the agent started. Grading may begin only after this. */
  async close(): Promise<void> {
    await Promise.all(this.parts.map((part) => part.close()));
  }

  private record(message: Message, origin: { given: true } | { ms: number }): void {
    this.messages.push(message);
    if ('given' in origin) return this.options.journal.append({ type: 'message', message, given: true });
    this.used.ms += origin.ms;
    this.options.journal.append({ type: 'message', message, ms: Math.round(origin.ms) });
  }

  private async callTool(call: ToolCall): Promise<ToolResult> {
    const tool = this.tools.find(({ name }) => name === call.name);
    if (!tool) {
      const names = this.tools.map(({ name }) => name).join(', ');
      const hint = names ? `The tools are: ${names}.` : 'This task has no tools; answer in text.';
      const fault = call.name
        ? `There is no tool named ${JSON.stringify(call.name)}.`
        : 'The tool call could not be read.';
      return { error: 'bad_call', content: `${fault} ${hint}` };
    }
    const input = readArguments(call.arguments);
    if (!input) return { error: 'bad_call', content: `The arguments of ${tool.name} must be one valid JSON object.` };
    const commandSeconds = this.options.harness.limits.commandSeconds ?? DEFAULT_LIMITS.commandSeconds;
    return tool.call(input, Math.min(commandSeconds, this.msLeft / 1000));
  }
}
