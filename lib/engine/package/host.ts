// A package takes seconds to import, so one sandboxed process plays many rollouts. Only rollouts of one party share it:
// code that an agent gets to run there must not reach anybody else's scores.
import type { Definition } from '@/lib/core/definition';
import { messageOf } from '@/lib/core/errors';
import { imageOf } from '@/lib/core/image';
import { tryJson } from '@/lib/core/json';
import { RolloutError } from '@/lib/core/outcome';
import { PACKAGE_PYTHON } from '@/lib/core/package-image';
import { SANDBOX_PATHS, type SandboxDriver, type SandboxProcess } from '@/lib/core/sandbox';
import { excerpt } from '@/lib/core/text';
import { afterAwake } from '../clock';
import { closeLaunchers } from '../harness/openenv/launchers';
import { lineFor, linesOf } from '../harness/tools/guest';
import { lineSchema, type RolloutLine } from './protocol';

const CAPS = { memoryMb: 4096, processes: 1024, diskMb: 1024 };
const ROLLOUTS_AT_ONCE = 32;
const START_SECONDS = 300;
const IDLE_MS = 30_000;
const MAX_UNREAD_LINES = 256;

export interface HostContext {
  definition: Definition;
  sandboxes: SandboxDriver;
  secrets: Readonly<Record<string, string>>;
  signal: AbortSignal;
}

export interface Death {
  type: 'died';
  why: string;
  cap: 'time_cap' | 'memory_cap' | null;
}

/** One rollout's place in a host. */
export interface Seat {
  /** Past `seconds` the host is killed, since a blocked event loop cannot be told to stop. */
  next(seconds: number): Promise<RolloutLine | Death>;
  reply(call: number, reply: object | null): void;
  leave(): void;
}

interface Inbox {
  lines: RolloutLine[];
  wake?: () => void;
}

const hosts = new Set<Host>();

class Host {
  readonly inboxes = new Map<string, Inbox>();
  private readonly over = new AbortController();
  private ended: Death | Error | undefined;
  private program: SandboxProcess | undefined;
  private ready = false;
  private seated = 0;
  private idle: NodeJS.Timeout | undefined;

  constructor(
    /** Null where it plays one rollout alone. */
    readonly party: string | SandboxDriver | null,
    readonly key: string,
    context: HostContext,
  ) {
    hosts.add(this);
    this.serve(context).catch((error: unknown) =>
      this.end(error instanceof Error ? error : new Error(messageOf(error))),
    );
  }

  end(cause: Death | Error = new RolloutError('platform', "The package's sandbox was closed.")): void {
    const early = !this.ready && !(cause instanceof Error);
    this.ended ??= early ? new RolloutError('environment', `The package did not start. ${cause.why}`) : cause;
    hosts.delete(this);
    clearTimeout(this.idle);
    this.over.abort();
    for (const inbox of this.inboxes.values()) inbox.wake?.();
  }

  seat(task: string, signal: AbortSignal): Seat {
    const rollout = String((this.seated += 1));
    const inbox: Inbox = { lines: [] };
    this.inboxes.set(rollout, inbox);
    clearTimeout(this.idle);
    const wake = (): void => inbox.wake?.();
    signal.addEventListener('abort', wake);
    let started = false;
    return {
      next: async (seconds) => {
        let callOff: (() => void) | undefined;
        try {
          for (;;) {
            signal.throwIfAborted();
            const line = inbox.lines.shift() ?? this.ended;
            if (line instanceof Error) throw line;
            if (line) return line;
            if (this.ready) callOff ??= this.deadline(seconds);
            if (this.ready && !started) this.send({ type: 'start', rollout, task });
            started = this.ready;
            await new Promise<void>((resolve) => (inbox.wake = resolve));
          }
        } finally {
          callOff?.();
        }
      },
      reply: (call, reply) => this.send({ type: 'reply', call, reply }),
      leave: () => {
        signal.removeEventListener('abort', wake);
        if (!this.inboxes.delete(rollout) || this.ended) return;
        if (started) this.send({ type: 'cancel', rollout });
        if (this.inboxes.size > 0) return;
        if (signal.aborted || this.party === null) this.end();
        else this.idle = setTimeout(() => this.end(), IDLE_MS).unref();
      },
    };
  }

  /** Gives the function that calls it off. */
  private deadline(seconds: number): () => void {
    const why = `It gave no answer in ${seconds} seconds.`;
    return afterAwake(seconds * 1000, () => this.end({ type: 'died', why, cap: 'time_cap' }));
  }

  private send(order: object): void {
    this.program?.write(lineFor(order)).catch(() => 'Its exit says why.');
  }

  private async serve({ definition, sandboxes, secrets }: HostContext): Promise<void> {
    const image = imageOf(definition);
    if (!image?.python) throw new Error('The environment is no package.');
    const sandbox = await sandboxes.open({ pool: 'tools', caps: CAPS, image, variables: secrets }, this.over.signal);
    const runner = `${SANDBOX_PATHS.runners}/${image.python.runner}`;
    const program = (this.program = await sandbox.spawn([PACKAGE_PYTHON, runner, 'serve']));
    const started = this.deadline(START_SECONDS);
    this.over.signal.addEventListener('abort', started);
    const reading = this.read(program, definition, started);
    // Its forks may hold the output open, so the exit is what counts.
    const { code, cap } = await Promise.race([program.exit, reading.then(() => program.exit)]);
    const said = excerpt(program.stderr().trim().split('\n').at(-1) ?? '', 500);
    const why = cap ? `It used more than ${CAPS.memoryMb} MB of memory.` : `It ended with code ${code}. ${said}`;
    this.end({ type: 'died', why: why.trim(), cap: cap && 'memory_cap' });
  }

  private async read(program: SandboxProcess, { manifest }: Definition, onReady: () => void): Promise<void> {
    const broken = (why: string): void => this.end({ type: 'died', why, cap: null });
    for await (const text of linesOf(program.stdout)) {
      if (text === null) return broken('It sent a conversation that is too long.');
      const line = lineSchema.safeParse(tryJson(text)).data;
      if (!line) return broken('It sent a line that the hub cannot read.');
      if (line.type !== 'ready') {
        const inbox = this.inboxes.get(line.rollout);
        if (inbox && inbox.lines.push(line) > MAX_UNREAD_LINES) return broken('It made too many calls at once.');
        inbox?.wake?.();
      } else if (line.listing === manifest.package?.prepared?.listing) {
        onReady();
        this.ready = true;
        for (const inbox of this.inboxes.values()) inbox.wake?.();
      } else {
        return broken(
          'When it was prepared again, it made other tasks than this version has. Seed it, and publish a new version.',
        );
      }
    }
  }
}

export function takeSeat(context: HostContext, task: string, alone: boolean): Seat {
  const { definition, sandboxes, secrets, signal } = context;
  const party = alone ? null : (sandboxes.party ?? sandboxes);
  const key = JSON.stringify([definition.owner, definition.digest, secrets]);
  const fits = (host: Host): boolean =>
    host.party === party && host.key === key && host.inboxes.size < ROLLOUTS_AT_ONCE;
  const host = (party === null ? undefined : [...hosts].find(fits)) ?? new Host(party, key, context);
  return host.seat(task, signal);
}

/** For a program that has played its last rollout, and should not wait for its hosts to idle out. */
export function closeHosts(): void {
  for (const host of hosts) host.end();
  closeLaunchers();
}
