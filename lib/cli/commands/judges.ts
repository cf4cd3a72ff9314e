import type { Command } from 'commander';
import { agreementDetails, agreementHeadline } from '@/lib/core/agreement-text';
import { getJudgeAgreement, type JudgeAgreement } from '@/lib/core/api/judges';
import { parseRef } from '@/lib/core/names';
import { REF } from '../arguments';
import { call } from '../client';
import { print } from '../output';

function describe({ ref, scorers }: JudgeAgreement): string {
  if (scorers.length === 0) return `No judge of ${ref} has labels.`;
  const hint = `  Not measured yet. Run: envhub eval ${ref} --baseline labelled --judge-model NAME`;
  return scorers
    .flatMap(({ name, measurements }) => [
      name,
      ...(measurements.length === 0 ? [hint] : []),
      ...measurements.flatMap((each) => [
        `  ${each.judges.join(', ')}, run ${each.runId}: ${agreementHeadline(each)}`,
        `    ${agreementDetails(each).join(', ')}`,
      ]),
    ])
    .join('\n');
}

export function addJudgeCommands(program: Command): void {
  program
    .command('agreement')
    .description("show how far a judge agrees with the author's labels")
    .argument(...REF)
    .action(async (ref: string, _options: object, command: Command) => {
      const { owner, name, version } = parseRef(ref);
      print(command, await call(getJudgeAgreement, { params: { owner, name }, query: { version } }), describe);
    });
}
