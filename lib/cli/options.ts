// Reading options. Ranges are the hub's to check.
import { InvalidArgumentError, Option, type Command } from 'commander';
import { HubError } from '@/lib/core/errors';
import type { Visibility } from '@/lib/core/names';

export function numberOption(text: string): number {
  const value = Number(text);
  if (text.trim() === '' || !Number.isFinite(value)) throw new InvalidArgumentError('It must be a number.');
  return value;
}

export function integerOption(text: string): number {
  const value = numberOption(text);
  if (!Number.isInteger(value)) throw new InvalidArgumentError('It must be a whole number.');
  return value;
}

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** Refuses the first of these options that was given. `why` goes on from its flag. */
export function refuseFlags<Options>(options: Options, names: readonly (keyof Options & string)[], why: string): void {
  const flag = names
    .find((name) => options[name] !== undefined)
    ?.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  if (flag) throw new HubError('invalid_request', `--${flag} ${why}`);
}

export interface VisibilityOptions {
  private?: boolean;
  public?: boolean;
}

export function withVisibility(command: Command, audience = 'everyone'): Command {
  return command
    .option('--private', 'hide it from everyone else')
    .addOption(new Option('--public', `show it to ${audience}`).conflicts('private'));
}

export function visibilityOf(options: VisibilityOptions): Visibility | undefined {
  return options.private ? 'private' : options.public ? 'public' : undefined;
}
