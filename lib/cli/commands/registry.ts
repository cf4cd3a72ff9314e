import type { Command } from 'commander';
import { addAuthorCommands } from './registry-author';
import { addBrowseCommands } from './registry-browse';
import { addMaintainCommands } from './registry-maintain';
import { addPullCommand } from './registry-pull';

export function addRegistryCommands(program: Command): void {
  addAuthorCommands(program);
  addPullCommand(program);
  addBrowseCommands(program);
  addMaintainCommands(program);
}
