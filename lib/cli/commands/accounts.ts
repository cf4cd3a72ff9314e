import type { Command } from 'commander';

export function addAccountCommands(_program: Command): void {}
