// A program in a sandbox that answers each line of JSON with one. What it cannot answer is a Failure, and only a
// fault of the host is thrown.
import { z } from 'zod';
import { jsonSchema, stringifyJson, tryExactJson } from '@/lib/core/json';
import { RolloutError } from '@/lib/core/outcome';
import { SANDBOX_PATHS, type ProcessExit, type Sandbox, type SandboxProcess } from '@/lib/core/sandbox';
import { storableText } from '@/lib/core/text';
import { afterAwake } from '../../clock';

export type Failure =
  /** The program lives on. `trace` is for the author. */
  | { type: 'threw'; message: string; trace: string }
  /** The program has been killed. */
  | { type: 'timeout'; seconds: number }
  | ({ type: 'died'; printed: string } & ProcessExit);

export type Reply<Value> = { type: 'value'; value: Value } | Failure;

const LINE_MB = 32;
const NEWLINE = 10;
const DETAIL_LENGTH = 2000;
const NO_SUCH_PROGRAM = 127;

export const TOO_LONG: Failure = { type: 'threw', message: `The result is larger than ${LINE_MB} MB.`, trace: '' };

const lineSchema = z.union([
  z.strictObject({ error: z.string(), trace: z.string() }),
  z.strictObject({ value: jsonSchema }),
]);

/** A line that is too long comes as null, and is never held whole. */
export async function* linesOf(stream: AsyncIterable<Uint8Array>): AsyncGenerator<string | null, void> {
  let pieces: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    for (let start = 0; start < chunk.length;) {
      const end = chunk.indexOf(NEWLINE, start);
      const piece = chunk.subarray(start, end < 0 ? undefined : end);
      size += piece.length;
      const fits = size <= LINE_MB * 2 ** 20;
      if (fits) pieces.push(piece);
      if (end < 0) break;
      if (size > 0) yield fits ? Buffer.concat(pieces).toString() : null;
      [pieces, size, start] = [[], 0, end + 1];
    }
  }
}

/** Some readers of lines also break at Unicode's own separators. */
export function lineFor(message: unknown): string {
  return `${stringifyJson(message).replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029')}\n`;
}

/** Gives `work`'s reply, or kills the program when that takes too long. */
export async function inTime<Value>(
  program: SandboxProcess,
  seconds: number,
  work: Promise<Reply<Value>>,
): Promise<Reply<Value>> {
  let callOff: (() => void) | undefined;
  const late = new Promise<Failure>((resolve) => {
    callOff = afterAwake(seconds * 1000, () => resolve({ type: 'timeout', seconds }));
  });
  const reply = await Promise.race([work, late]).finally(callOff);
  if (reply.type === 'timeout') await program.kill();
  return reply;
}

export async function deathOf(program: SandboxProcess): Promise<Failure> {
  const exit = await program.exit;
  return { type: 'died', ...exit, printed: program.stderr() };
}

/** A failure before the agent has acted, which is the environment's own. `subject` is what failed. */
export function setupError(subject: string, failure: Failure): RolloutError {
  const error = (sentence: string, detail = ''): RolloutError =>
    new RolloutError('environment', storableText(`${subject} ${sentence}\n${detail.slice(-DETAIL_LENGTH)}`.trim()));
  if (failure.type === 'timeout') return error(`took more than ${failure.seconds} s. Raise setupSeconds if need be.`);
  if (failure.type === 'threw') {
    const { message, trace } = failure;
    const unnamed = /ModuleNotFoundError|Cannot find (module|package)/.test(message);
    const hint = unnamed ? ' List its own files under "files", and packages under "image".' : '';
    return trace ? error(`failed.${hint}`, trace) : error(`failed: ${message.slice(0, DETAIL_LENGTH)}`);
  }
  if (failure.cap) return error("ran out of the sandbox's memory.");
  const missing = failure.code === NO_SUCH_PROGRAM ? ' A program that it needs is not in the sandbox.' : '';
  return error(`ended with exit code ${failure.code}.${missing}`, failure.printed);
}

export function pythonGuest(name: string, ...flags: string[]): string[] {
  return ['python3', '-B', '-u', ...flags, `${SANDBOX_PATHS.runners}/${name}`];
}

/** Node cannot move a descriptor, so the shell puts the protocol out of reach of console.log. */
export function nodeGuest(name: string): string[] {
  const shell = ['bash', '--norc', '-c', 'exec "$@" 3<&0 4>&1 </dev/null >&2', 'bash'];
  return [...shell, 'node', '--no-warnings', `${SANDBOX_PATHS.runners}/${name}`];
}

export class Guest {
  private readonly lines: AsyncGenerator<string | null, void>;

  private constructor(readonly program: SandboxProcess) {
    this.lines = linesOf(program.stdout);
  }

  static async start(sandbox: Sandbox, argv: readonly string[]): Promise<Guest> {
    return new Guest(await sandbox.spawn(argv));
  }

  /** One request at a time. */
  ask<Value>(
    request: { op: string } & Record<string, unknown>,
    schema: z.ZodType<Value>,
    seconds: number,
  ): Promise<Reply<Value>> {
    return inTime(this.program, seconds, this.exchange(request, schema));
  }

  /** For set-up, where any failure is an environment error. */
  async require<Value>(subject: string, ...question: Parameters<typeof this.ask<Value>>): Promise<Value> {
    const reply = await this.ask(...question);
    if (reply.type === 'value') return reply.value;
    throw setupError(subject, reply);
  }

  private async exchange<Value>(request: unknown, schema: z.ZodType<Value>): Promise<Reply<Value>> {
    await this.program.write(lineFor(request));
    for (let next = await this.lines.next(); !next.done; next = await this.lines.next()) {
      if (next.value === null) return TOO_LONG;
      const line = lineSchema.safeParse(tryExactJson(next.value)).data;
      if (!line) continue;
      if ('error' in line) return { type: 'threw', message: line.error, trace: line.trace };
      const read = schema.safeParse(line.value);
      if (read.success) return { type: 'value', value: read.data };
      return { type: 'threw', message: z.prettifyError(read.error), trace: '' };
    }
    return deathOf(this.program);
  }
}
