// The worker's end of guest/supervisor.sh. It decides whose fault a failure is: the code's inside, or the host's.
import { randomUUID } from 'node:crypto';
import { RolloutError } from '@/lib/core/outcome';
import type { Command, CommandResult, Output, ProcessExit, Sandbox, SandboxProcess } from '@/lib/core/sandbox';
import { afterAwake } from '@/lib/engine/clock';
import { Channel } from './channel';
import type { Box, Connection } from './driver';
import { KILLED, programOf } from './program';

const START_MS = 60_000;
/** A supervisor is asked this many times before it is given up. A busy worker only asks later. */
const ASKS = 50;
const REPORT_BYTES = 16 * 2 ** 20;
const IDLE_OUTPUT_BYTES = 16_384;

type Kind = 'run' | 'report' | 'spawn' | 'set' | 'ping';

function assignments(variables: Readonly<Record<string, string>>): string[] {
  return Object.entries(variables).map(([name, value]) => {
    if (/^[A-Za-z_]\w*$/.test(name) && !value.includes('\0')) return `${name}=${value}`;
    throw new RolloutError(
      'environment',
      `${JSON.stringify(name)} cannot be a variable: its name or value is not valid.`,
    );
  });
}

function refuseNul(texts: readonly string[]): void {
  if (texts.some((text) => text.includes('\0'))) throw new TypeError('A command cannot hold NUL.');
}

export class SupervisedSandbox implements Sandbox {
  private readonly control: Channel;
  private readonly output: Channel;
  private readonly ended: Promise<null>;
  private readonly connections = new Set<Connection>();
  private variables: string[] = [];
  private closed = false;
  private busy = false;
  private givenUp = false;
  private memoryKills = 0;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly box: Box) {
    this.control = new Channel(box.replies, REPORT_BYTES);
    this.output = new Channel(box.output, IDLE_OUTPUT_BYTES);
    // A stream breaks only when the sandbox has ended, which `ended` reports.
    for (const stream of [box.requests, box.replies, box.output]) stream.on('error', () => undefined);
    this.ended = box.ended.then(() => null);
  }

  /** Rejects with what bubblewrap or the engine had to say. */
  async ready(variables: Readonly<Record<string, string>> = {}): Promise<void> {
    this.variables = assignments(variables);
    const callOff = afterAwake(START_MS, () => this.box.kill());
    // It is asked, since an engine may drop what a container says before the client has attached.
    const answered = await this.ping();
    callOff();
    const said = this.output.take().head.trim();
    if (!answered) throw new Error((await this.box.ended)?.message || said || 'it ended without a message.');
    if (this.variables.length > 0) this.send('set', this.variables);
  }

  run(command: Command): Promise<CommandResult> {
    return this.inTurn(() => this.execute(command));
  }

  spawn(argv: readonly string[]): Promise<SandboxProcess> {
    return this.inTurn(() => this.startProgram(argv));
  }

  async close(): Promise<void> {
    this.closed = true;
    // Left to end by itself, every process is collected by its parent, and a host without an init gains no zombies.
    this.box.requests.end();
    const cancel = this.stopAfter(this.busy ? 0 : this.box.interruptMs);
    await this.ended;
    cancel();
    for (const { stdout } of this.connections) stdout.destroy();
  }

  private inTurn<Result>(step: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(step);
    this.queue = result.catch(() => undefined);
    return result;
  }

  private send(kind: Kind, words: readonly string[], input = '', marker = '-'): void {
    const header = `${marker} ${kind} ${words.length} ${Buffer.byteLength(input)}\n`;
    this.box.requests.write(`${header}${words.map((word) => `${word}\0`).join('')}${input}`);
  }

  private requireOpen(): void {
    if (this.closed) throw new RolloutError('platform', 'The sandbox was closed while it was in use.');
  }

  private async execute({ argv, input, seconds, outputBytes, reports }: Command): Promise<CommandResult> {
    refuseNul([input, ...argv]);
    const marker = randomUUID();
    let output: Output | undefined;
    const reply = Promise.all([
      this.output.until(marker, outputBytes).then((kept) => (output = kept)),
      this.control.until(marker).then(async (report) => ({ report, status: await this.control.until('\n') })),
    ]);
    this.send(reports ? 'report' : 'run', argv, input, marker);
    const cancel = this.stopAfter(seconds * 1000);
    this.busy = true;
    const answer = (await Promise.race([reply, this.ended]))?.[1];
    this.busy = false;
    cancel();
    this.requireOpen();

    const [code = 1, stopped, crowded, counted] = answer?.status.head.split(' ').map(Number) ?? [];
    const before = this.memoryKills;
    this.memoryKills = await this.box.memoryKills(counted);
    const memory = this.memoryCap(before, this.memoryKills);
    output ??= this.output.take();
    if (!answer) {
      const note = await this.explainLoss();
      const told =
        output.omitted > 0 ? { ...output, tail: output.tail + note } : { ...output, head: output.head + note };
      return { end: { type: 'lost' }, cap: memory, output: told, report: joined(this.control.take()) };
    }
    return {
      end: stopped ? { type: 'timeout' } : { type: 'exit', code },
      cap: memory ?? (crowded ? 'processes' : null),
      output,
      report: joined(answer.report),
    };
  }

  private async startProgram(argv: readonly string[]): Promise<SandboxProcess> {
    refuseNul(argv);
    this.requireOpen();
    const before = await this.box.memoryKills(this.memoryKills);
    const connection = await this.box.connect(argv, this.variables, (words) => this.send('spawn', words));
    this.connections.add(connection);
    connection.stdout.once('close', () => this.connections.delete(connection));
    const program = programOf(connection, (code) => this.judgeExit(code, before));

    // Only code inside that keeps stopping every process can hold a start up for so long.
    const callOff = afterAwake(START_MS, () => this.giveUp());
    if ((await Promise.race([connection.started, this.ended])) === null) connection.kill();
    callOff();
    return program;
  }

  private async judgeExit(code: number | null, killsBefore: number): Promise<ProcessExit> {
    const alive = code !== null || (await this.inTurn(() => this.ping()));
    if (this.closed) return { code: code ?? KILLED, cap: null };
    const kills = code === 0 ? killsBefore : await this.box.memoryKills();
    if (!alive && kills === 0) await this.explainLoss();
    return { code: code ?? KILLED, cap: this.memoryCap(killsBefore, kills) };
  }

  private async ping(): Promise<boolean> {
    const marker = randomUUID();
    const reply = this.control.until(marker);
    this.send('ping', [], '', marker);
    return (await Promise.race([reply, this.ended])) !== null;
  }

  /** Throws if the sandbox's end was the host's doing. Otherwise it gives what there is to tell the code inside. */
  private async explainLoss(): Promise<string> {
    const cause = await this.box.cause();
    if (cause === 'outside' && !this.givenUp && this.memoryKills === 0) {
      throw new RolloutError('platform', 'Something on the host killed the sandbox.');
    }
    return cause === 'disk' ? '\nNo space left on device: more was written to the root than its cap allows.\n' : '';
  }

  private memoryCap(killsBefore: number, kills: number): 'memory' | null {
    if (kills <= killsBefore) return null;
    if (this.box.reachedMemoryCap()) return 'memory';
    throw new RolloutError(
      'platform',
      'The host ran out of memory. Lower ENVHUB_SCORER_SLOTS or ENVHUB_SANDBOX_SLOTS.',
    );
  }

  private giveUp(): void {
    this.givenUp = true;
    this.box.kill();
  }

  /** Has the supervisor stop the command, and kills the sandbox if it will not. Returns what calls that off. */
  private stopAfter(ms: number): () => void {
    let asks = 0;
    const ask = (): void => {
      if (++asks > ASKS) this.giveUp();
      else this.box.interrupt();
      callOff = afterAwake(this.box.interruptMs, ask);
    };
    let callOff = afterAwake(ms, ask);
    return () => callOff();
  }
}

function joined({ head, tail }: Output): string {
  return `${head}\n${tail}`.trim();
}
