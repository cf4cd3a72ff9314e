// The only place where publishers' and agents' code runs.
import { z } from 'zod';

const runtimeSchema = z.enum(['python', 'node', 'bash']);
export type Runtime = z.infer<typeof runtimeSchema>;

export const sandboxStatusSchema = z.discriminatedUnion('available', [
  z.object({
    available: z.literal(true),
    driver: z.string(),
    limits: z.enum(['cgroups', 'rlimits']).describe('What enforces the caps.'),
    runtimes: z.array(runtimeSchema),
  }),
  z.object({ available: z.literal(false), reason: z.string().describe('Why not, and how to fix it.') }),
]);
export type SandboxStatus = z.infer<typeof sandboxStatusSchema>;

/** Where every driver puts things inside a sandbox. */
export const SANDBOX_PATHS = {
  /** Writable, and where commands start. */
  work: '/work',
  /** The spec's files, read-only. */
  files: '/env',
  /** The hub's own small programs, read-only. */
  runners: '/opt/envhub',
  /** Writable and sized apart, so that a full work folder leaves runners their room. */
  state: '/run',
} as const;

export interface SandboxCaps {
  /** Files that the sandbox writes count too. */
  memoryMb: number;
  /** Threads count too. */
  processes: number;
  /** For the work folder, and again for /tmp. */
  diskMb: number;
}

export interface SandboxFile {
  path: string;
  executable: boolean;
  content: Uint8Array | string;
}

export interface SandboxFiles {
  /** Equal keys promise equal files, so that sandboxes can share one copy. */
  key: string;
  read(): AsyncIterable<SandboxFile>;
}

export interface SandboxSpec {
  /** The pools are separate, so that agents who hold every slot of theirs can still be scored. */
  pool: 'scorer' | 'agent';
  /** Whom it is for, such as a run. A pool's slots are shared out evenly between parties. */
  party?: string;
  caps: SandboxCaps;
  files?: SandboxFiles;
}

export interface Command {
  argv: readonly string[];
  /** Its standard input. Neither this nor `argv` may hold NUL. */
  input: string;
  seconds: number;
  /** How much output to keep, half from its start and half from its end. */
  outputBytes: number;
  /** Opens descriptor 3 for a report, apart from the output. */
  reports?: true;
}

export interface Output {
  head: string;
  /** Bytes that were dropped between `head` and `tail`. At 0, `head` is everything. */
  omitted: number;
  tail: string;
}

export type CommandEnd =
  /** A signal gives 128 plus its number. Background processes live on. */
  | { type: 'exit'; code: number }
  /** Everything that the command started has been killed. */
  | { type: 'timeout' }
  /** Code inside wrecked the sandbox, which runs nothing more. */
  | { type: 'lost' };

export interface CommandResult {
  end: CommandEnd;
  /** A cap that the driver enforced. memory: a process was killed. processes: all of them were. */
  cap: 'memory' | 'processes' | null;
  /** Standard output and error together, with what background processes printed since the last command. */
  output: Output;
  report: string;
}

export interface Sandbox {
  /** Commands run one at a time. A fault of the host rejects with a platform RolloutError and is never a result. */
  run(command: Command): Promise<CommandResult>;
  /** Ends every process and frees the slot. Safe to call twice. */
  close(): Promise<void>;
}

export interface SandboxDriver {
  /** Tries a real sandbox. Never rejects. */
  status(): Promise<SandboxStatus>;
  /**
   * Waits for a slot, then starts a sandbox or rejects with a platform RolloutError.
   * Aborting closes the sandbox, and makes the wait and any command reject with the signal's reason.
   */
  open(spec: SandboxSpec, signal: AbortSignal): Promise<Sandbox>;
}
