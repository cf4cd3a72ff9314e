import { createServer, type IncomingMessage, type RequestListener } from 'node:http';
import { onTestFinished } from 'vitest';
import { imageOf } from '@/lib/core/image';
import { manifestSchema } from '@/lib/core/manifest';
import type { Sandbox, Sandboxes, SandboxProcess, SandboxSpec } from '@/lib/core/sandbox';
import { sums } from '@/tests/support/environments';
import { listenOnLoopback } from '@/tests/support/loopback';

export const never = new AbortController().signal;
export const CAPS = { memoryMb: 128, processes: 64, diskMb: 8 };

export function imageFrom(image: object, files: Record<string, string> = {}, manifest: object = {}, owner?: string) {
  return imageOf({
    digest: 'none',
    owner,
    manifest: manifestSchema.parse(sums({ image, ...manifest })['envhub.yaml']),
    files: Object.entries(files).map(([path, text]) => ({
      path,
      size: text.length,
      executable: path.endsWith('.sh'),
      read: async () => Buffer.from(text),
    })),
  })!;
}

export const dockerfile = (text: string, files: Record<string, string> = {}) =>
  imageFrom({ dockerfile: 'image/Dockerfile' }, { 'image/Dockerfile': text, ...files });

/** Never rejects. */
export async function build({ images }: Sandboxes, image: ReturnType<typeof imageFrom>, signal = never) {
  let log = '';
  const error = await images.build(image, { signal, log: (text) => (log += text) }).then(
    () => null,
    (failure: unknown) => failure,
  );
  return { log, error };
}

export function commands(sandbox: Sandbox) {
  const run = (script: string, seconds = 60) =>
    sandbox.run({ argv: ['bash', '-c', script], input: '', seconds, outputBytes: 16_384 });
  return { ...sandbox, run, say: async (script: string) => (await run(script)).output.head };
}

export async function open(sandboxes: Sandboxes, spec: Partial<SandboxSpec> = {}, signal = never) {
  const sandbox = await sandboxes.open({ pool: 'agent', caps: CAPS, ...spec }, signal);
  onTestFinished(() => sandbox.close());
  return commands(sandbox);
}

export async function outputOf({ stdout }: SandboxProcess): Promise<Buffer> {
  const chunks = [];
  for await (const chunk of stdout) chunks.push(chunk);
  return Buffer.concat(chunks);
}

export async function serve(answer: RequestListener) {
  const requests: IncomingMessage[] = [];
  const server = createServer((request, response) => (requests.push(request), answer(request, response)));
  onTestFinished(() => void server.close().closeAllConnections());
  return { server, requests, host: new URL(await listenOnLoopback(server)).host };
}

/** A shell command that sends one request through the sandbox's proxy, and prints the whole answer. */
export const viaProxy = (url: string, method = 'GET') =>
  `{ printf '%s %s HTTP/1.0\\r\\n\\r\\n' ${method} "${url}" >&5; cat <&5; } 5<>/dev/tcp/127.0.0.1/\${http_proxy##*:}`;
