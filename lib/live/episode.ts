// An Episode whose driver is elsewhere. Steps are applied in turn and once, and the agent's clock runs between them.
import { createHash } from 'node:crypto';
import pLimit from 'p-limit';
import { HubError } from '@/lib/core/errors';
import { plural } from '@/lib/core/format';
import { isTerminal, type LiveAction, type LiveTool, type Observation } from '@/lib/core/live';
import { DEFAULT_LIMITS } from '@/lib/core/manifest';
import { RolloutError, RunPause, type Grade } from '@/lib/core/outcome';
import type { SandboxDriver } from '@/lib/core/sandbox';
import { artifactsOf, imagesOf, picturesOf, type AssistantMessage, type Message } from '@/lib/core/transcript';
import { memoryArtifacts, type ArtifactStore } from '@/lib/engine/artifacts';
import { afterAwake, awakeMs } from '@/lib/engine/clock';
import { toolSpecsOf } from '@/lib/engine/drivers/playable';
import { Episode } from '@/lib/engine/episode';
import { grade, gradesSlowly } from '@/lib/engine/grade';
import { memoryJournal, type MemoryJournal } from '@/lib/engine/journal';
import { withRedactedErrors } from '@/lib/engine/redact';
import type { Booking, Drawn, Venue } from '@/lib/engine/venue';

const CHARACTERS_PER_TOKEN = 4;

/** What the caller is told of a failure that is not the agent's. Such an episode has no reward, not a reward of 0. */
export function refusalOf(error: unknown, { withheldError }: Venue): unknown {
  if (error instanceof RunPause) return new HubError('model_failed', error.message);
  if (error instanceof HubError && error.code === 'generator_failed') {
    return new HubError(error.code, withheldError ?? error.message);
  }
  if (!(error instanceof RolloutError)) return error;
  if (error.kind === 'environment') return new HubError('scoring_failed', withheldError ?? error.message);
  return new HubError(error.kind === 'provider' ? 'model_failed' : 'sandbox_unavailable', error.message);
}

function messageOf({ reply = '', calls = [], cutOff }: LiveAction, step: number): AssistantMessage {
  const toolCalls = calls.map(({ id, name, arguments: input }, index) => ({
    id: id ?? `call_${step}_${index + 1}`,
    name,
    arguments: typeof input === 'string' ? input : JSON.stringify(input),
  }));
  return {
    role: 'assistant',
    content: reply,
    ...(calls.length > 0 && { toolCalls }),
    finish: cutOff ? 'length' : 'stop',
  };
}

function tokensIn({ content, toolCalls = [] }: AssistantMessage): number {
  const length = toolCalls.reduce((sum, call) => sum + call.name.length + call.arguments.length, content.length);
  return Math.ceil(length / CHARACTERS_PER_TOKEN);
}

export class LiveEpisode {
  tools: LiveTool[] = [];
  steps = 0;
  private episode: Episode | undefined;
  private grade: Grade | null = null;
  /** Why it takes no more steps. */
  private over: unknown = null;
  private released: Promise<void> | undefined;
  private seen = { messages: 0, events: 0, at: 0 };
  private stopWatching: (() => void) | undefined;
  private readonly answers: { digest: string; observation: Promise<Observation> }[] = [];
  private readonly inTurn = pLimit(1);
  private readonly controller = new AbortController();
  private readonly booking: Booking | null;
  private readonly journal: MemoryJournal;
  private readonly artifacts: ArtifactStore;
  private readonly takenBack = (): void =>
    void this.drop(new HubError('invalid_state', "The episode's run was cancelled, or has given it up."));

  /** `onEnd` is called once, when it holds nothing any more. */
  constructor(
    readonly id: string,
    readonly venue: Venue,
    readonly drawn: Drawn | Booking,
    private readonly onEnd: () => void,
  ) {
    this.booking = 'rolloutId' in drawn ? drawn : null;
    this.journal = this.booking?.journal ?? memoryJournal();
    this.artifacts = this.booking?.artifacts ?? memoryArtifacts();
    this.booking?.signal.addEventListener('abort', this.takenBack);
  }

  get ended(): boolean {
    return this.over !== null;
  }

  /** Roughly, in characters. */
  get size(): number {
    return 10_000 + 2 * (JSON.stringify(this.journal.events).length + this.leftBytes());
  }

  /** Waits for no sandbox: without a free one the hub is full. */
  open(): Promise<Observation> {
    const { venue, journal, artifacts } = this;
    const { signal } = this.controller;
    let opening = true;
    let full: HubError | undefined;
    const sandboxes: SandboxDriver = {
      party: venue.party,
      status: () => venue.sandboxes.status(),
      open: (spec, until) =>
        venue.sandboxes
          .open({ ...spec, party: venue.party, impatient: opening && spec.pool !== 'scorer' }, until)
          .catch((error: unknown) => {
            if (error instanceof HubError && error.code === 'hub_full') full = error;
            throw error;
          }),
    };
    return this.work(async () => {
      const { task, seed } = this.drawn;
      const { cast, judge } = venue.seat(journal, signal);
      const options = { ...venue, task, seed, journal, artifacts, sandboxes, signal };
      const episode = await Episode.open({ ...options, cast, judge }).catch((error: unknown) =>
        Promise.reject(full ?? error),
      );
      opening = false;
      this.episode = episode;
      this.tools = toolSpecsOf(episode);
      return { ...(await this.advance(episode)), tools: this.tools };
    });
  }

  /** With a `number`, a repeat of that step gets the first one's answer. */
  async step(action: LiveAction, number?: number): Promise<Observation> {
    const digest = createHash('sha256').update(JSON.stringify(action)).digest('base64');
    const next = this.answers.length + 1;
    if (number !== undefined && number !== next) {
      const earlier = this.answers[number - 1];
      if (earlier?.digest === digest) return earlier.observation;
      const fault = earlier ? `Step ${number} was already made, with another action.` : `Step ${number} is too early.`;
      throw this.over ?? new HubError('invalid_state', `${fault} The next step is ${next}.`);
    }
    if (this.over) throw this.over;
    const arrived = awakeMs();
    const observation = this.work(async () => {
      const episode = this.opened();
      const ms = Math.max(0, arrived - this.seen.at);
      this.steps += 1;
      const made = this.within(episode, action);
      // As in a run, a reply that comes too late is not heard.
      if (ms >= episode.msLeft) episode.stop('time_limit');
      else await episode.step({ ...made, ms });
      return this.advance(episode, made.message);
    });
    this.answers.push({ digest, observation });
    return observation;
  }

  /** The whole conversation so far. */
  async state(): Promise<Observation> {
    const episode = this.opened();
    return { ...(await this.observe(episode, episode.messages, 0)), tools: this.tools };
  }

  /** The page as a person would see it. An agent in a run gets none, since the models on the board get none. */
  async screenshot(): Promise<{ mediaType: string; bytes: Uint8Array }> {
    const shots = this.journal.events.flatMap((event) => (event.type === 'message' && event.screenshot) || []);
    const last = this.booking ? undefined : shots.at(-1);
    if (!last) throw new HubError('not_found', 'The episode has no screenshot.');
    return { mediaType: last.mediaType, bytes: await this.artifacts.get(last.hash) };
  }

  /** Safe to repeat. An episode of a run is always scored as it stands, so that leaving is no way to try again. */
  async close(score = false, why = 'The episode was closed.'): Promise<Observation> {
    const reason = new HubError('invalid_state', `${why} Reset to start another.`);
    if (score || this.booking) {
      const scoring = this.work(async () => {
        this.opened().stop('abandoned');
        await this.conclude(this.opened(), reason);
      });
      const wasOver = this.ended;
      await scoring.catch((error: unknown) => (this.grade || wasOver ? undefined : Promise.reject(error)));
    } else {
      await this.drop(reason);
    }
    return this.observe(this.opened(), [], 0);
  }

  /** For an agent that has gone, and so hears of no failure. */
  async leave(why?: string): Promise<void> {
    await this.close(false, why).catch(() => 'A run has recorded the failure.');
  }

  /** Ends it at once and unscored. A run gets its rollout back. */
  async drop(reason: HubError): Promise<void> {
    this.over ??= reason;
    this.controller.abort(reason);
    await this.inTurn(() => this.release(null));
  }

  private leftBytes(): number {
    const { events } = this.journal;
    return [...picturesOf(events), ...artifactsOf(events)].reduce((sum, { size }) => sum + size, 0);
  }

  private opened(): Episode {
    if (!this.episode) throw this.over ?? new HubError('invalid_state', 'The episode has not opened yet.');
    return this.episode;
  }

  /** A run would have cut the reply at the token limit. On a board the agent's own count is not taken on trust. */
  private within({ tokensLeft }: Episode, action: LiveAction): { message: AssistantMessage; outputTokens: number } {
    const message = messageOf(action, this.steps);
    const outputTokens = Math.max(action.outputTokens ?? tokensIn(message), this.booking ? tokensIn(message) : 0);
    if (outputTokens <= tokensLeft) return { message, outputTokens };
    const content = message.content.slice(0, Math.floor((message.content.length * tokensLeft) / outputTokens));
    return { message: { role: 'assistant', content, finish: 'length' }, outputTokens: tokensLeft };
  }

  private work<Result>(task: () => Promise<Result>): Promise<Result> {
    return this.inTurn(async () => {
      if (this.over) throw this.over;
      this.stopWatching?.();
      try {
        return await withRedactedErrors(task(), this.venue.secrets);
      } catch (error) {
        const { aborted } = this.controller.signal;
        if (!aborted) this.over = refusalOf(error, this.venue);
        await this.release(aborted || (error instanceof HubError && error.code === 'hub_full') ? null : { error });
        throw this.over;
      } finally {
        this.seen.at = awakeMs();
        if (!this.over) this.watch();
      }
    });
  }

  private watch(): void {
    const { idleSeconds } = this.venue;
    const why = `The episode was closed after ${plural(idleSeconds, 'second')} without a step.`;
    this.stopWatching = afterAwake(idleSeconds * 1000, () => void this.leave(why), { ref: false });
  }

  private async advance(episode: Episode, own?: Message): Promise<Observation> {
    const { events } = this.journal;
    const messages = episode.messages.slice(this.seen.messages).filter((message) => message !== own);
    const earned = events
      .slice(this.seen.events)
      .reduce((sum, one) => sum + (one.type === 'reward' ? one.value : 0), 0);
    this.seen = { ...this.seen, messages: episode.messages.length, events: events.length };
    if (episode.stopReason) {
      await this.conclude(episode, new HubError('invalid_state', 'The episode has ended. Reset to start another.'));
    } else {
      await this.journal.save();
    }
    return this.observe(episode, messages, earned);
  }

  private async conclude(episode: Episode, reason: HubError): Promise<void> {
    const { venue, journal, artifacts } = this;
    const { signal } = this.controller;
    await episode.finish();
    await episode.close();
    if (gradesSlowly(venue.definition.manifest.scoring)) await journal.save();
    const { definition, sandboxes, secrets } = venue;
    const { judge = null } = venue.seat(journal, signal);
    const context = { definition, sandboxes, secrets, artifacts, signal, judge };
    const given = await grade(this.drawn.task, journal.events, context);
    this.over ??= reason;
    await this.release({ grade: given });
    this.grade = venue.shown(given);
  }

  private release(outcome: Parameters<Booking['settle']>[0]): Promise<void> {
    this.stopWatching?.();
    this.booking?.signal.removeEventListener('abort', this.takenBack);
    this.released ??= Promise.resolve(this.episode?.close())
      .finally(() => this.booking?.settle(outcome))
      .finally(this.onEnd);
    return this.released;
  }

  private async observe(episode: Episode, messages: Message[], stepReward: number): Promise<Observation> {
    const { task, split, seed } = this.drawn;
    const images: Record<string, string> = {};
    for (const { hash } of messages.flatMap(imagesOf)) {
      images[hash] ??= Buffer.from(await this.artifacts.get(hash)).toString('base64');
    }
    // Until it is graded, an episode that has stopped is not done.
    const stopReason = this.over ? (episode.stopReason ?? 'abandoned') : null;
    const terminated = stopReason !== null && isTerminal(stopReason);
    const finite = (value: number): number | null => (Number.isFinite(value) ? Math.max(0, value) : null);
    return {
      episodeId: this.id,
      taskId: task.id,
      split,
      seed,
      step: this.steps,
      messages,
      ...(Object.keys(images).length > 0 && { images }),
      stepReward,
      reward: this.grade?.reward ?? null,
      terminated,
      truncated: stopReason !== null && !terminated,
      stopReason,
      grade: this.grade,
      left: {
        turns: (this.venue.harness.limits.turns ?? DEFAULT_LIMITS.turns) - this.steps,
        seconds: finite(Math.round(episode.msLeft) / 1000),
        tokens: finite(episode.tokensLeft),
      },
      standIns: this.venue.standIns,
      rolloutId: this.booking?.rolloutId ?? null,
    };
  }
}
