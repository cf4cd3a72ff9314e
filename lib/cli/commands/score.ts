import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import { scoreReply } from '@/lib/core/api/runs';
import { parseRef } from '@/lib/core/names';
import type { Grade } from '@/lib/core/outcome';
import { REF } from '../arguments';
import { call } from '../client';
import { print } from '../output';

export function describeGrade({ reward, passed, scores }: Grade): string {
  const parts = scores.map(
    ({ name, value, weight, explanation }) => `  ${name} ${value} (weight ${weight}): ${explanation}`,
  );
  return [`${passed ? 'Passed' : 'Failed'}, with reward ${reward}.`, ...parts].join('\n');
}

export function addScoreCommand(program: Command): void {
  program
    .command('score')
    .description('score one reply to one task, exactly as a run would')
    .argument(...REF)
    .requiredOption('--task <id>', "the task's id")
    .option('--reply <text>', 'the reply (default: standard input)')
    .option('--split <name>', 'needed only when several splits hold that id')
    .action(async (ref: string, options: { task: string; reply?: string; split?: string }, command: Command) => {
      const { version, ...params } = parseRef(ref);
      const body = { ...options, reply: options.reply ?? (await text(process.stdin)) };
      print(command, await call(scoreReply, { params, query: { version }, body }), describeGrade);
    });
}
