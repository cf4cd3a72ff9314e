// What commands print. With --json, standard output holds exactly one JSON value; progress goes to standard error.
import type { Command } from 'commander';
import { describeProblem, type Problem } from '@/lib/core/errors';
import { stringifyJson } from '@/lib/core/json';

export function wantsJson(command: Command): boolean {
  return command.optsWithGlobals<{ json?: boolean }>().json === true;
}

/** Names and model output could otherwise drive the terminal with escape sequences. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '\uFFFD');
}

export function print<Value>(command: Command, value: Value, describe: (value: Value) => string): void {
  process.stdout.write(`${wantsJson(command) ? stringifyJson(value) : printable(describe(value))}\n`);
}

export function table(header: string[], rows: string[][]): string {
  const lines = [header, ...rows].map((cells) => cells.map((cell) => cell.replace(/\s+/g, ' ')));
  const widths = header.map((_, column) =>
    lines.reduce((widest, cells) => Math.max(widest, cells[column]?.length ?? 0), 0),
  );
  const pad = (cell: string, column: number): string => cell.padEnd(widths[column] ?? 0);
  return lines.map((cells) => cells.map(pad).join('  ').trimEnd()).join('\n');
}

export function warn(warnings: Problem[]): void {
  for (const warning of warnings) process.stderr.write(`warning: ${printable(describeProblem(warning))}\n`);
}

/** Goes to standard error, so that a script can capture what is printed alone. */
export function remark(command: Command, message: string): void {
  if (!wantsJson(command)) process.stderr.write(`${message}\n`);
}

export function day(time: string | null): string {
  return time?.slice(0, 10) ?? 'never';
}

export function minute(time: string): string {
  return time.slice(0, 16).replace('T', ' ');
}
