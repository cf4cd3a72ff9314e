// Reads a stream that code in a sandbox writes to. However much it writes, the worker's memory and time stay bounded.
import type { Readable } from 'node:stream';
import type { Output } from '@/lib/core/sandbox';

/** Past this much, a writer is slowed to a chunk a millisecond. */
const FULL_SPEED_BYTES = 16 * 2 ** 20;
const NOTHING = Buffer.alloc(0);

export class Channel {
  private head: Buffer = NOTHING;
  private tail: Buffer = NOTHING;
  private total = 0;
  /** Not yet kept, because it may be the start of the marker. */
  private held: Buffer = NOTHING;
  private awaited: { marker: string; resolve: (output: Output) => void } | null = null;

  constructor(
    stream: Readable,
    private keepBytes: number,
  ) {
    stream.on('data', (chunk: Buffer) => {
      this.receive(chunk);
      if (this.total < FULL_SPEED_BYTES) return;
      stream.pause();
      setTimeout(() => stream.resume(), 1);
    });
  }

  /** What has come, and comes, before the marker. Never settles if the stream ends first. */
  until(marker: string, keepBytes = this.keepBytes): Promise<Output> {
    this.keepBytes = keepBytes;
    return new Promise((resolve) => {
      this.awaited = { marker, resolve };
      // The marker may be among the last bytes that came.
      const [head, tail] = [this.head, this.tail];
      if (head.length + tail.length < this.total) return;
      this.reset();
      this.receive(Buffer.concat([head, tail]));
    });
  }

  /** Everything so far. */
  take(): Output {
    this.keep(this.held);
    const { head, tail } = this;
    const omitted = this.total - head.length - tail.length;
    this.reset();
    if (omitted === 0) return { head: Buffer.concat([head, tail]).toString(), omitted, tail: '' };
    // A cut may fall inside a character.
    return { head: head.toString().replace(/\uFFFD$/, ''), omitted, tail: tail.toString().replace(/^\uFFFD{1,3}/, '') };
  }

  private reset(): void {
    this.head = this.tail = this.held = NOTHING;
    this.total = 0;
  }

  private receive(chunk: Buffer): void {
    if (!this.awaited) return this.keep(chunk);
    const { marker, resolve } = this.awaited;
    const data = Buffer.concat([this.held, chunk]);
    const at = data.indexOf(marker);
    const end = at >= 0 ? at : Math.max(0, data.length - marker.length + 1);
    this.keep(data.subarray(0, end));
    this.held = at >= 0 ? NOTHING : data.subarray(end);
    if (at < 0) return;
    this.awaited = null;
    resolve(this.take());
    this.keep(data.subarray(at + marker.length));
  }

  private keep(data: Buffer): void {
    const half = Math.ceil(this.keepBytes / 2);
    const room = this.tail.length > 0 ? 0 : Math.max(0, half - this.head.length);
    this.total += data.length;
    if (room > 0) this.head = Buffer.concat([this.head, data.subarray(0, room)]);
    if (data.length > room) this.tail = Buffer.concat([this.tail, data.subarray(room).subarray(-half)]).subarray(-half);
  }
}
