// Runs one step of a guest script with bytes in and out, within a time and a size.
import { SANDBOX_PATHS, type Sandbox } from '@/lib/core/sandbox';
import { excerpt } from '@/lib/core/text';
import { afterAwake } from '../../clock';

export const MB = 2 ** 20;
/** For one step of carrying files, whatever the task's own limits. */
export const CARRY_SECONDS = 300;

/** A step did not succeed. Whose fault that is depends on whether the agent has had a hand in the sandbox. */
export class StepFailure extends Error {
  constructor(
    readonly kind: 'failed' | 'timeout' | 'too_much',
    message: string,
  ) {
    super(message);
    this.name = 'StepFailure';
  }
}

export interface StepOptions {
  seconds: number;
  input?: Uint8Array | string;
  maxBytes?: number;
}

export async function runStep(
  sandbox: Sandbox,
  [script, ...words]: readonly ['workspace.sh' | 'repository.sh', ...string[]],
  { seconds, input = '', maxBytes = 16 * MB }: StepOptions,
): Promise<Buffer> {
  const program = await sandbox.spawn(['bash', '--norc', `${SANDBOX_PATHS.runners}/${script}`, ...words]);
  const chunks: Uint8Array[] = [];
  const finished = async (): Promise<Buffer> => {
    let size = 0;
    void program.write(input).then(() => program.end());
    for await (const chunk of program.stdout) {
      if ((size += chunk.length) > maxBytes) throw new StepFailure('too_much', 'It is too large.');
      chunks.push(chunk);
    }
    const { code, cap } = await program.exit;
    if (code === 0) return Buffer.concat(chunks);
    const said = cap ? 'The sandbox ran out of memory.' : program.stderr().trim();
    throw new StepFailure('failed', excerpt(said || `It ended with exit code ${code}.`, 2000));
  };

  let callOff: (() => void) | undefined;
  // A process that holds the output open would outlast a kill, so the time limit does not wait for the output's end.
  const late = new Promise<never>((_resolve, reject) => {
    const failure = (): StepFailure => new StepFailure('timeout', `It took over ${Number(seconds.toFixed(1))} s.`);
    callOff = afterAwake(seconds * 1000, () => reject(failure()));
  });
  try {
    return await Promise.race([finished(), late]);
  } finally {
    callOff?.();
    await program.kill();
  }
}

/** Kills every process, those that left their group or session too. */
export async function killAll(sandbox: Sandbox): Promise<void> {
  await sandbox.run({ argv: ['bash', '--norc', '-c', 'kill -KILL -1'], input: '', seconds: 30, outputBytes: 2 });
}

/** A folder that nobody can have laid a trap in. */
export function scratchFolder(): string {
  return `/tmp/envhub-${crypto.randomUUID()}`;
}
