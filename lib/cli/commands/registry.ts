import type { Command } from 'commander';

export function addRegistryCommands(_program: Command): void {}
