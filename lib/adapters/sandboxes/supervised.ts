// The worker's end of guest/supervisor.sh. It decides whose fault a failure is: the code's inside, or the host's.
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { Duplex } from 'node:stream';
import { RolloutError } from '@/lib/core/outcome';
import type { Command, CommandResult, Output, Sandbox } from '@/lib/core/sandbox';
import type { Cgroup } from './cgroups';
import { Channel } from './channel';
import { BARE_VARIABLES } from './host';

const START_MS = 30_000;
/** A supervisor is asked this often, and this many times, before it is given up. A busy worker only asks later. */
const ASK_MS = 100;
const ASKS = 50;
const REPORT_BYTES = 2 ** 20;
const IDLE_OUTPUT_BYTES = 16_384;
/** What a shell reports for SIGKILL and SIGTERM. Nothing inside can send either to process 1. */
const KILLED_FROM_OUTSIDE = ['', '137', '143'];

export class SupervisedSandbox implements Sandbox {
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly control: Channel;
  private readonly output: Channel;
  private readonly ended: Promise<null>;
  private exitStatus = '';
  private failure = '';
  private over = false;
  private closed = false;
  private givenUp = false;
  private memoryKills = 0;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    launcher: string,
    commandLine: readonly string[],
    private readonly cgroup: Cgroup | null,
  ) {
    this.child = spawn(
      '/bin/sh',
      ['-c', launcher, 'envhub-sandbox', ...(cgroup?.joinFiles ?? []), '--', ...commandLine],
      {
        cwd: '/',
        env: BARE_VARIABLES,
        detached: true,
        stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
      },
    );
    const { child } = this;
    child.on('error', (error) => (this.failure = error.message));
    const lifeline = child.stdio?.[3];
    if (!(lifeline instanceof Duplex)) throw new Error('The worker has run out of file descriptors.');
    this.control = new Channel(child.stdout, REPORT_BYTES);
    this.output = new Channel(child.stderr, IDLE_OUTPUT_BYTES);

    // A stream breaks only when the sandbox has ended, which `ended` reports.
    for (const stream of [child.stdin, child.stdout, child.stderr, lifeline]) stream.on('error', () => undefined);
    lifeline.on('data', (chunk: Buffer) => (this.exitStatus += chunk.toString().trim()));
    child.stdout.once('close', () => lifeline.end('\n'));
    child.once('exit', (code) => code === 0 || this.signal('SIGKILL'));
    this.ended = new Promise((resolve) =>
      child.once('close', () => {
        this.over = true;
        resolve(null);
      }),
    );
  }

  /** Rejects with what bubblewrap had to say. */
  async ready(): Promise<void> {
    const timer = setTimeout(() => this.signal('SIGKILL'), START_MS);
    const greeting = await Promise.race([this.control.until('ready\n'), this.ended]);
    clearTimeout(timer);
    const said = this.output.take().head.trim();
    if (!greeting) throw new Error(this.failure || said || 'bubblewrap ended without a message.');
  }

  run(command: Command): Promise<CommandResult> {
    const result = this.queue.then(() => this.execute(command));
    this.queue = result.catch(() => undefined);
    return result;
  }

  async close(): Promise<void> {
    this.closed = true;
    // Left to end by itself, every process is collected by its parent, and a host without an init gains no zombies.
    this.child.stdin.end();
    const cancel = this.stopAfter(0);
    await this.ended;
    cancel();
  }

  private async execute({ argv, input, seconds, outputBytes, reports }: Command): Promise<CommandResult> {
    const words = argv.map((word) => `${word}\0`).join('');
    if ([input, ...argv].some((text) => text.includes('\0'))) throw new TypeError('A command cannot hold NUL.');
    const marker = randomUUID();
    let output: Output | undefined;
    const reply = Promise.all([
      this.output.until(marker, outputBytes).then((kept) => (output = kept)),
      this.control.until(marker).then(async (report) => ({ report, status: await this.control.until('\n') })),
    ]);
    this.child.stdin.write(`${marker} ${reports ? 1 : 0} ${argv.length} ${Buffer.byteLength(input)}\n${words}${input}`);
    const cancel = this.stopAfter(seconds * 1000);
    const answer = (await Promise.race([reply, this.ended]))?.[1];
    cancel();
    if (this.closed) throw new RolloutError('platform', 'The sandbox was closed while it was in use.');

    const memory = this.hitMemoryCap() ? 'memory' : null;
    output ??= this.output.take();
    if (!answer) {
      if (!this.givenUp && this.memoryKills === 0 && KILLED_FROM_OUTSIDE.includes(this.exitStatus)) {
        throw new RolloutError('platform', 'Something on the host killed the sandbox.');
      }
      return { end: { type: 'lost' }, cap: memory, output, report: joined(this.control.take()) };
    }
    const [code = 1, stopped, crowded] = answer.status.head.split(' ').map(Number);
    return {
      end: stopped ? { type: 'timeout' } : { type: 'exit', code },
      cap: memory ?? (crowded ? 'processes' : null),
      output,
      report: joined(answer.report),
    };
  }

  private hitMemoryCap(): boolean {
    const before = this.memoryKills;
    this.memoryKills = this.cgroup?.memoryKills() ?? 0;
    if (this.memoryKills === before) return false;
    if (this.cgroup?.reachedMemoryCap()) return true;
    throw new RolloutError(
      'platform',
      'The host ran out of memory. Lower ENVHUB_SCORER_SLOTS or ENVHUB_SANDBOX_SLOTS.',
    );
  }

  /** Has the supervisor stop the command, and kills the sandbox if it will not. Returns what calls that off. */
  private stopAfter(ms: number): () => void {
    let asks = 0;
    const ask = (): void => {
      this.givenUp ||= ++asks > ASKS;
      this.signal(this.givenUp ? 'SIGKILL' : 'SIGURG');
      timer = setTimeout(ask, ASK_MS);
    };
    let timer = setTimeout(ask, ms);
    return () => clearTimeout(timer);
  }

  /** To launch.sh's whole group. All but the supervisor ignore SIGURG. */
  private signal(name: 'SIGURG' | 'SIGKILL'): void {
    if (this.over || this.child.pid === undefined) return;
    try {
      process.kill(-this.child.pid, name);
    } catch {
      // The group has ended meanwhile.
    }
  }
}

function joined({ head, tail }: Output): string {
  return `${head}\n${tail}`.trim();
}
