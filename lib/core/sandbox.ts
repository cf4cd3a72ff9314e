// The only place where publishers' and agents' code runs.
import { z } from 'zod';
import type { Image, ImageStore } from './image-schema';

const runtimeSchema = z.enum(['python', 'node', 'bash']);
export type Runtime = z.infer<typeof runtimeSchema>;

export const sandboxStatusSchema = z.discriminatedUnion('available', [
  z.object({
    available: z.literal(true),
    driver: z.string(),
    limits: z.enum(['cgroups', 'rlimits']).describe('What enforces the caps.'),
    runtimes: z.array(runtimeSchema).describe('On the default root.'),
    network: z.boolean().optional().describe('Whether the operator lets episodes reach the network.'),
    noBrowser: z.string().optional().describe('Why the default root cannot run a browser, if so.'),
    noImages: z.string().optional().describe('Why images cannot be built or used, if so.'),
  }),
  z.object({ available: z.literal(false), reason: z.string().describe('Why not, and how to fix it.') }),
]);
export type SandboxStatus = z.infer<typeof sandboxStatusSchema>;

export const NETWORK_REFUSAL =
  'The environment asks for the network, which this hub gives to no episode. Its operator can allow it with ENVHUB_SANDBOX_NETWORK=allow.';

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
  /** For the work folder, again for /tmp, and again for a writable root. */
  diskMb: number;
  /** Cores' worth of processor time. Only cgroups can enforce it. */
  cpus?: number | undefined;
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
  /**
   * The pools are separate, so that agents who hold every slot of theirs can still be scored. An episode may hold one
   * `tools` and one `agent` sandbox, and must take them in that order, or two episodes could wait for each other.
   */
  pool: 'scorer' | 'agent' | 'tools';
  /** Whom it is for, such as a run. A pool's slots are shared out evenly between parties. */
  party?: string;
  /** Without a free slot, `open` rejects at once with a HubError `hub_full`. Such share 3/4 of a pool. */
  impatient?: boolean;
  caps: SandboxCaps;
  files?: SandboxFiles;
  /** Set for every command and program, over the image's and the driver's own. They are on no command line. */
  variables?: Readonly<Record<string, string>>;
  /** From `imageOf`. Without one the sandbox has the default root. */
  image?: Image | undefined;
  /** Starts from the copy of the image that holds what its test script downloads, where there is one. */
  warmed?: boolean;
  /**
   * Code runs as user 0, without capabilities, and what it writes anywhere goes to a private layer of `diskMb`.
   * On bubblewrap's default root, /usr is the host's and stays read-only, but for /usr/local.
   */
  writableRoot?: boolean;
  /** HTTP and HTTPS to public addresses, through a proxy. Where the operator forbids it, `open` rejects. */
  network?: boolean;
  /** Adds Playwright to the files, for guest/browser.mjs. */
  playwright?: boolean;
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

export interface ProcessExit {
  /** A signal gives 128 plus its number; `kill` and the end of the sandbox give 137. 127: there is no such program. */
  code: number;
  /** The sandbox reached its memory cap while the program ran. */
  cap: 'memory' | null;
}

/** A program that runs beside commands, in /work. It has no time limit of its own, and ends with the sandbox. */
export interface SandboxProcess {
  /** Resolves once the pipe has taken the bytes. What a program that has ended cannot take is dropped: see `exit`. */
  write(data: Uint8Array | string): Promise<void>;
  /** Closes its standard input. */
  end(): void;
  /** For one reader. The program is held back while this is not read, and nothing gathers in the worker. */
  stdout: AsyncIterable<Uint8Array>;
  /** The last 8 KB of its standard error so far. It is whole once `exit` has settled. */
  stderr(): string;
  /** Its process group dies with it. Rejects like `run`, for a fault of the host or an abort, and need not be awaited. */
  exit: Promise<ProcessExit>;
  /** Kills its process group and waits for that. Never rejects, and is safe to call twice. */
  kill(): Promise<void>;
}

export interface Sandbox {
  /** Its image's WORKDIR. */
  workdir?: string | undefined;
  /** Commands run one at a time. A fault of the host rejects with a platform RolloutError and is never a result. */
  run(command: Command): Promise<CommandResult>;
  /**
   * Starts a program once no command is running. A later command's timeout spares it, but not children that it starts
   * during that command. Code in the same sandbox can kill it. In a wrecked sandbox it exits at once with 137.
   */
  spawn(argv: readonly string[]): Promise<SandboxProcess>;
  /** Ends every process and frees the slot. Safe to call twice. */
  close(): Promise<void>;
}

export interface SandboxDriver {
  /** Whom all its sandboxes are for. Drivers of one party may share a sandbox that outlives an episode. */
  party?: string;
  /** Tries a real sandbox. Never rejects. */
  status(): Promise<SandboxStatus>;
  /**
   * Waits for a slot, then starts a sandbox or rejects with a platform RolloutError.
   * Aborting closes the sandbox, and makes the wait and any command reject with the signal's reason.
   */
  open(spec: SandboxSpec, signal: AbortSignal): Promise<Sandbox>;
}

/** The same driver, with every sandbox in the name of `party`. */
export function forParty(driver: SandboxDriver, party: string): SandboxDriver {
  return { party, status: () => driver.status(), open: (spec, signal) => driver.open({ ...spec, party }, signal) };
}

/** A driver, and the images that its sandboxes can start from. `open` rejects for one that has not been built. */
export interface Sandboxes extends SandboxDriver {
  images: ImageStore;
}
