import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { call, type CallOptions } from '@/lib/cli/client';
import { isRaw, type Operation, type ReplyOf } from '@/lib/core/api/operation';
import { setUp } from '@/scripts/setup/index.mjs';
import { DIST } from '@/scripts/setup/step.mjs';
import { scratchFolder } from './environments';

export interface CliOptions {
  /** An undefined value removes the variable. */
  env?: Record<string, string | undefined>;
  stdin?: string | Buffer;
  cwd?: string;
}

export interface CliResult {
  code: number | null;
  stdout: string;
  stderr: string;
}

let bundling: Promise<void> | undefined;

export function clientFor({ url, token }: { url: string; token?: string | null }) {
  let configFolder: string | undefined;

  /** Checks the reply against the operation's schema. Throws the hub's HubError. */
  async function api<Op extends Operation>(op: Op, options: CallOptions<Op> = {}): Promise<ReplyOf<Op>> {
    const reply = await call(op, options, { url, token: token ?? null });
    if (!isRaw(op.reply)) op.reply.parse(reply);
    return reply;
  }

  async function cli(args: string[], { env, stdin, cwd }: CliOptions = {}): Promise<CliResult> {
    await (bundling ??= setUp(['cli']));
    const child = spawn(process.execPath, [join(DIST, 'cli.mjs'), ...args], {
      cwd,
      env: {
        ...process.env,
        FORCE_COLOR: undefined,
        // Node parses them all at every start, and loopback needs none.
        NODE_EXTRA_CA_CERTS: undefined,
        // Keeps `envhub login` away from the developer's own credentials, and each client's from the others'.
        XDG_CONFIG_HOME: (configFolder ??= scratchFolder()),
        ENVHUB_URL: url,
        ENVHUB_TOKEN: token ?? undefined,
        ...env,
      },
    });
    const output = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
    // A command may end without reading its input.
    child.stdin.on('error', () => {}).end(stdin);
    return new Promise((resolve, reject) => {
      child.on('error', reject).on('close', (code) => resolve({ code, ...output }));
    });
  }

  /** Adds --json and gives the printed value. Throws unless the command succeeds. */
  async function cliJson(args: string[], options?: CliOptions) {
    const { code, stdout, stderr } = await cli([...args, '--json'], options);
    if (code !== 0) throw new Error(`envhub ${args.join(' ')} exited with ${code}\n${stderr}${stdout}`);
    return JSON.parse(stdout);
  }

  return { api, cli, cliJson };
}

export type Client = ReturnType<typeof clientFor>;
