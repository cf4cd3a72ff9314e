// The one place where limits are enforced and an agent's work is recorded. It never sees the task's answer.
import { DEFAULT_LIMITS, type Harness } from '@/lib/core/manifest';
import { RolloutError } from '@/lib/core/outcome';
import { ownsLoop } from '@/lib/core/package';
import type { ModelRequest, Sampling } from '@/lib/core/model';
import type { Picture } from '@/lib/core/picture';
import { agentsTask } from '@/lib/core/parts/seats';
import { taskSettings } from '@/lib/core/parts/task-settings';
import type { AssistantMessage, Message, StopReason, TranscriptEvent } from '@/lib/core/transcript';
import type { ArtifactStore } from './artifacts';
import { awakeMs } from './clock';
import type { Action } from './drivers/playable';
import { spokenText } from './drivers/text-protocol';
import { openParts } from './harness';
import { dispatch } from './harness/dispatch';
import type { Conducted, Conductor, Effects, OpenPart, PartContext, Said, Tool, Turn } from './harness/part';
import type { Journal } from './journal';
import { openingMessages } from './opening';
import { openPackage } from './package/conductor';
import { keepShown, withPictures } from './pictures';
import { redacted } from './redact';

export interface EpisodeOptions
  extends Omit<PartContext, 'seed' | 'cast' | 'record' | 'invite'>, Partial<Pick<PartContext, 'seed' | 'cast'>> {
  /** The version's own, with what the run's setup changes. */
  harness: Harness;
  journal: Journal;
  artifacts: ArtifactStore;
}

/** Of the prompt, or the agent's work in so many milliseconds, or neither: a part's words. */
interface Origin {
  given?: true;
  ms?: number;
  screenshot?: Picture | undefined;
}

export class Episode {
  readonly messages: Message[] = [];
  stopReason: StopReason | null = null;
  private readonly parts: OpenPart[] = [];
  /** How many of the messages are the task's prompt. */
  private prompted = 0;
  private readonly used = { turns: 0, ms: 0, tokens: 0 };

  private constructor(private readonly options: EpisodeOptions) {}

  private static async begin(options: EpisodeOptions): Promise<Episode> {
    const episode = new Episode(options);
    for (const message of await openingMessages(options, options.task.prompt)) episode.record(message, { given: true });
    episode.prompted = episode.messages.length;
    return episode;
  }

  static async open(options: EpisodeOptions): Promise<Episode> {
    const { harness, definition, secrets, sandboxes, signal, seed = 0, cast = new Map() } = options;
    const { id, prompt, metadata } = agentsTask(harness.tools, options.task, seed);
    const episode = await Episode.begin(options);
    try {
      const record = (event: TranscriptEvent): void => options.journal.append(redacted(event, secrets));
      const invite = episode.invite.bind(episode);
      const context = {
        definition,
        task: { id, prompt, metadata },
        seed,
        cast,
        record,
        invite,
        secrets,
        sandboxes,
        signal,
      };
      if (ownsLoop(definition.manifest))
        episode.parts.push(openPackage({ ...context, judge: options.judge }, harness.system));
      for await (const part of openParts(harness.tools, { ...context, unkept: options.unkept }))
        episode.parts.push(part);
      if (episode.conductor) episode.follow(await episode.conductor.open(), { given: true });
      const names = episode.tools.map(({ name }) => name);
      const twice = names.find((name, index) => names.indexOf(name) < index);
      if (twice) throw new RolloutError('environment', `Two tools are named ${twice}. Rename one.`);
      for (const part of episode.parts)
        if (!episode.stopReason) await episode.hear(await part.opening?.(), { given: true });
    } catch (error) {
      await episode.close();
      throw error;
    }
    return episode;
  }

  /** Opens an episode, lets a driver take it to its stop, and keeps what the agent left. */
  static async play(options: EpisodeOptions, drive: (episode: Episode) => Promise<void>): Promise<void> {
    const episode = await Episode.open(options);
    try {
      if (!episode.stopReason) await drive(episode);
      await episode.finish();
    } finally {
      await episode.close();
    }
  }

  get seed(): number {
    return this.options.seed ?? 0;
  }

  get tools(): Tool[] {
    return this.parts.flatMap((part) => part.tools);
  }

  /** What the environment asks for, where the run's setup says nothing. */
  get sampling(): Sampling {
    return this.conductor?.request.sampling ?? {};
  }

  private get conductor(): Conductor | undefined {
    return this.parts.find((part) => part.conductor)?.conductor;
  }

  /** Infinity without a limit. */
  get msLeft(): number {
    const { harness, task } = this.options;
    return (harness.limits.seconds ?? taskSettings(harness.tools, task).agentSeconds ?? Infinity) * 1000 - this.used.ms;
  }

  private get callSeconds(): number {
    return Math.min(this.options.harness.limits.commandSeconds ?? DEFAULT_LIMITS.commandSeconds, this.msLeft / 1000);
  }

  /** Output tokens; Infinity without a limit. */
  get tokensLeft(): number {
    return (this.options.harness.limits.tokens ?? Infinity) - this.used.tokens;
  }

  /** The conversation as a model is sent it, with the bytes of its pictures. */
  conversation(): Promise<Pick<ModelRequest, 'messages' | 'images'>> {
    return withPictures(this.options.artifacts, this.conductor?.request.messages ?? this.messages, this.prompted);
  }

  /** Of a picture that one of its events names. */
  readPicture({ hash }: Picture): Promise<Uint8Array> {
    return this.options.artifacts.get(hash);
  }

  async step({ message, ms, outputTokens }: Action): Promise<void> {
    if (this.stopReason) throw new Error('The episode has already stopped.');
    this.used.turns += 1;
    this.used.tokens += outputTokens;
    this.record(message, { ms });

    if (this.conductor) {
      await this.options.journal.save();
      return this.conducted(message, await this.conductor.answer(message, outputTokens));
    }
    if (message.finish === 'refusal') return this.stop('refused');
    if (message.finish === 'length') return this.stop(this.tokensLeft <= 0 ? 'token_limit' : 'truncated');
    const calls = message.toolCalls ?? [];
    if (calls.length === 0 && !this.parts.some((part) => part.afterTurn)) return this.stop('finished');

    await this.options.journal.save();
    const turn: Turn = { number: this.used.turns, text: spokenText(message), calls, ms, outputTokens };
    for (const part of this.parts) await part.beforeTurn?.(turn);
    for (const call of calls) {
      if (this.msLeft <= 0) break;
      const started = awakeMs();
      const { images, screenshot: page, ...answered } = await dispatch(this.parts, call, this.callSeconds);
      const took = awakeMs() - started;
      const { lost, stop, reward, ...result } = redacted(answered, this.options.secrets);
      const { words, screenshot } = await keepShown(this.options.artifacts, result.content, {
        images,
        screenshot: page,
      });
      this.record({ role: 'tool', callId: call.id, name: call.name, ...result, ...words }, { ms: took, screenshot });
      this.apply({ lost, stop, reward });
      if (this.stopReason) return;
    }

    const heard = this.messages.length;
    for (const part of this.parts) {
      await this.hear(await part.afterTurn?.({ ...turn, answered: this.messages.length > heard }), {});
      if (this.stopReason) return;
    }
    if (calls.length === 0 && this.messages.length === heard) return this.stop('finished');
    this.enforceLimits();
  }

  private enforceLimits(): void {
    if (this.msLeft <= 0) return this.stop('time_limit');
    if (this.tokensLeft <= 0) return this.stop('token_limit');
    if (this.used.turns >= (this.options.harness.limits.turns ?? DEFAULT_LIMITS.turns)) return this.stop('turn_limit');
  }

  /** For a guest, whose plain reply ended only its turn. */
  async resume(said: Said): Promise<void> {
    this.stopReason = null;
    await this.hear(said, {});
    this.enforceLimits();
  }

  stop(reason: StopReason): void {
    this.stopReason = reason;
  }

  /** The stop is recorded last, since it tells a later attempt that only grading is left. */
  async finish(): Promise<void> {
    const { journal, artifacts } = this.options;
    if (!this.stopReason) throw new Error('The episode has not stopped.');
    for (const part of this.parts) {
      const left = this.stopReason === 'sandbox_lost' ? part.salvage?.() : await part.leave?.();
      for (const { name, mediaType, content } of left ?? []) {
        journal.append({ type: 'artifact', name, mediaType, hash: await artifacts.put(content), size: content.length });
      }
    }
    journal.append({ type: 'stop', reason: this.stopReason });
  }

  /** Ends everything that the agent started. Grading may begin only after this. */
  async close(): Promise<void> {
    await Promise.all(this.parts.map((part) => part.close()));
  }

  /** Opens the episode of another seat. */
  async invite(...[partOf, append]: Parameters<PartContext['invite']>): Promise<Episode> {
    const { definition, journal } = this.options;
    const own = { harness: definition.manifest.harness, journal: { append, save: () => journal.save() } };
    const guest = await Episode.begin({ ...this.options, ...own });
    const part = partOf(this.tools);
    guest.parts.push(part);
    await guest.hear(await part.opening?.(), { given: true });
    return guest;
  }

  private record(message: Message, { given, ms, screenshot }: Origin): void {
    this.messages.push(message);
    this.used.ms += ms ?? 0;
    const origin = given ? { given } : ms !== undefined && { ms: Math.round(ms) };
    this.options.journal.append({ type: 'message', message, ...origin, ...(screenshot && { screenshot }) });
  }

  /** Words that a conductor puts in the agent's mouth are not the agent's work. */
  private follow({ messages, stop }: Conducted, origin: Origin): void {
    for (const message of messages) this.record(message, message.role === 'assistant' ? { given: true } : origin);
    if (stop) this.stop(stop);
  }

  private conducted({ finish }: AssistantMessage, next: Conducted): void {
    this.follow(next, {});
    if (!next.stop) return this.enforceLimits();
    if (next.stop !== 'finished' || finish === 'stop') return;
    this.stop(finish === 'refusal' ? 'refused' : this.tokensLeft <= 0 ? 'token_limit' : 'truncated');
  }

  private apply({ lost, stop, reward }: Effects): void {
    if (reward !== undefined) this.options.journal.append({ type: 'reward', value: reward });
    if (lost || stop) this.stop(lost ? 'sandbox_lost' : 'finished');
  }

  private async hear(said: Said = {}, origin: Origin): Promise<void> {
    for (const { images, screenshot: page, ...text } of said.messages ?? []) {
      const message = redacted(text, this.options.secrets);
      const { words, screenshot } = await keepShown(this.options.artifacts, message.content, {
        images,
        screenshot: page,
      });
      this.record({ role: 'user', ...message, ...words }, { ...origin, screenshot });
    }
    this.apply(said);
  }
}
