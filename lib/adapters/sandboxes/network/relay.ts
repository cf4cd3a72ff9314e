// The worker's end of guest/relay.pl. No sandbox has a network device: what may go out goes through this.
import { Duplex } from 'node:stream';
import { RolloutError } from '@/lib/core/outcome';
import { SANDBOX_PATHS, type Sandbox, type SandboxProcess } from '@/lib/core/sandbox';
import { afterAwake } from '@/lib/engine/clock';
import { createProxy, type ProxyOptions } from './proxy';

const PORT = 61_080;
const ADDRESS = `http://127.0.0.1:${PORT}`;
const HEADER_BYTES = 8;
const MAX_FRAME_BYTES = 65_536;
const MAX_CONNECTIONS = 128;
const START_MS = 30_000;

export const PROXY_VARIABLES: Record<string, string> = {
  ...Object.fromEntries(['http_proxy', 'https_proxy', 'HTTP_PROXY', 'HTTPS_PROXY'].map((name) => [name, ADDRESS])),
  no_proxy: 'localhost',
  NO_PROXY: 'localhost',
  NODE_USE_ENV_PROXY: '1',
};

/** Ends at a frame that the relay cannot have written. */
async function* framesOf(stream: AsyncIterable<Uint8Array>): AsyncGenerator<{ number: number; data: Buffer }> {
  let pending: Buffer = Buffer.alloc(0);
  for await (const chunk of stream) {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length >= HEADER_BYTES) {
      const end = HEADER_BYTES + pending.readUInt32BE(4);
      if (end > HEADER_BYTES + MAX_FRAME_BYTES) return;
      if (pending.length < end) break;
      yield { number: pending.readUInt32BE(0), data: pending.subarray(HEADER_BYTES, end) };
      pending = pending.subarray(end);
    }
  }
}

class Carried extends Duplex {
  private wanted: (() => void) | undefined;

  constructor(
    private readonly relay: SandboxProcess,
    private readonly number: number,
  ) {
    super();
    this.on('error', () => 'The other end sees the connection close.');
  }

  /** Resolves once there is room for more. */
  async receive(data: Buffer): Promise<void> {
    if (!this.destroyed && !this.push(data)) await new Promise<void>((resolve) => (this.wanted = resolve));
  }

  override _read(): void {
    this.wanted?.();
  }

  override _write(data: Buffer, _encoding: string, done: () => void): void {
    if (data.length === 0) done();
    else void this.send(data).then(done);
  }

  override _final(done: () => void): void {
    done();
    this.destroy();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.wanted?.();
    void this.send(Buffer.alloc(0)).then(() => done(error));
  }

  private send(data: Buffer): Promise<void> {
    const header = Buffer.alloc(HEADER_BYTES);
    header.writeUInt32BE(this.number, 0);
    header.writeUInt32BE(data.length, 4);
    return this.relay.write(Buffer.concat([header, data]));
  }
}

async function carry(relay: SandboxProcess, frames: ReturnType<typeof framesOf>, options: ProxyOptions): Promise<void> {
  const accept = createProxy(options);
  const connections = new Map<number, Carried>();
  const dropAll = (): void => connections.forEach((connection) => connection.destroy());
  void relay.exit.then(dropAll, dropAll);
  for await (const { number, data } of frames) {
    let connection = connections.get(number);
    if (!connection && data.length > 0) {
      if (connections.size >= MAX_CONNECTIONS) break;
      connection = new Carried(relay, number).once('close', () => connections.delete(number));
      connections.set(number, connection);
      accept(connection);
    }
    if (data.length === 0) connection?.destroy();
    else await connection?.receive(data);
  }
  dropAll();
  await relay.kill();
}

/** It lasts as long as the sandbox, whose programs find it by `PROXY_VARIABLES`. */
export async function startRelay(sandbox: Sandbox, options: ProxyOptions): Promise<void> {
  const relay = await sandbox.spawn(['perl', `${SANDBOX_PATHS.runners}/relay.pl`, String(PORT)]);
  const frames = framesOf(relay.stdout);
  const callOff = afterAwake(START_MS, () => void relay.kill());
  const { done } = await frames.next();
  callOff();
  if (!done) return void carry(relay, frames, options);
  await relay.kill();
  await relay.exit;
  throw new RolloutError('environment', `The network needs perl in the sandbox. ${relay.stderr().slice(-300).trim()}`);
}
