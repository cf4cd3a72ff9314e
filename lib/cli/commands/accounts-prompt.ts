// Questions at the terminal. They go to standard error, which leaves standard output to --json.
import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { HubError } from '@/lib/core/errors';

export function ask(question: string, { hidden = false } = {}): Promise<string> {
  const silence = new Writable({ write: (_chunk, _encoding, done) => done() });
  const output = hidden ? silence : process.stderr;
  // This turns the terminal's own echo off, so it comes before the question.
  const lines = createInterface({ input: process.stdin, output, terminal: true, historySize: 0 });
  if (hidden) process.stderr.write(question);
  return new Promise<string>((resolve, reject) => {
    lines.question(question, resolve);
    lines.once('close', () => reject(new HubError('invalid_request', 'Cancelled.')));
  }).finally(() => {
    lines.close();
    if (hidden) process.stderr.write('\n');
  });
}

/** All of standard input, less its last line ending. */
export async function readStdin(): Promise<string> {
  return (await text(process.stdin)).replace(/\r?\n$/, '');
}
