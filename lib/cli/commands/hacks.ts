import { Option, type Command } from 'commander';
import * as api from '@/lib/core/api/hacks';
import { resultName } from '@/lib/core/hack-text';
import { parseRef } from '@/lib/core/names';
import { ENVIRONMENT, OUTPUT, REF, ROLLOUT } from '../arguments';
import { call } from '../client';
import { writeDownload } from '../download';
import { numberOption } from '../options';
import { print, table } from '../output';

interface ExportOptions {
  prompt: string;
  reward?: number;
  skipExpired?: boolean;
  output?: string;
}

function describeControls({ ref, auditing, controls }: api.HackControls): string {
  if (controls.length === 0) return `${ref} has no hack controls. Make one with: envhub hacks add ROLLOUT`;
  const rows = controls.map((control) => [
    String(control.number),
    control.name,
    resultName(control),
    control.origin?.rolloutId ?? '',
    control.retired ? `${control.retired.by}: ${control.retired.reason}` : '',
  ]);
  const listed = table(['Number', 'Name', `On ${ref}`, 'Rollout', 'Retired by'], rows);
  return auditing ? `${listed}\nAn audit is under way, and may change these results.` : listed;
}

function paramsOf(ref: string): { owner: string; name: string } {
  const { owner, name } = parseRef(ref);
  return { owner, name };
}

export function addHackCommands(program: Command): void {
  const hacks = program.command('hacks').description('turn confirmed hacks into controls and training examples');
  hacks
    .command('list')
    .description("list an environment's controls, and whether a version defeats them")
    .argument(...REF)
    .action(async (ref: string, _: object, command: Command) => {
      const { version, ...params } = parseRef(ref);
      print(command, await call(api.listControls, { params, query: { version } }), describeControls);
    });
  hacks
    .command('add')
    .description('make a confirmed hack a control that every later version must defeat')
    .argument(...ROLLOUT)
    .option('--name <text>', 'shown to all who see the environment (default: Hack and its number)')
    .option('--share', "let the environment's maintainers read a hack from a private run of another owner")
    .action(async (id: string, body: api.ControlRequest, command: Command) => {
      print(
        command,
        await call(api.addControl, { params: { id }, body: { name: body.name, share: body.share } }),
        ({ name, number, environment }) =>
          `"${name}" is control ${number} of ${environment}. See the verdict with: envhub audit ${environment}`,
      );
    });
  hacks
    .command('retire')
    .description('stop replaying a control')
    .argument(...ENVIRONMENT)
    .argument('<number>', "the control's number")
    .requiredOption('--reason <text>', 'stated on every later audit, for all who see it')
    .action(async (ref: string, number: string, { reason }: { reason: string }, command: Command) => {
      const control = await call(api.retireControl, { params: { ...paramsOf(ref), number }, body: { reason } });
      print(command, control, ({ name }) => `Retired "${name}". Later audits say so, with your reason.`);
    });
  hacks
    .command('export')
    .description('write the confirmed hacks of all versions as negative training examples, in JSON Lines')
    .argument(...ENVIRONMENT)
    .addOption(
      new Option('--prompt <which>', "the system prompt that the model saw, or the version's own")
        .choices(api.exampleQuerySchema.shape.prompt.unwrap().options)
        .default('seen'),
    )
    .option('--reward <n>', 'the reward to train on, 0 or less (default: -1)', numberOption)
    .option('--skip-expired', 'export what is left, where some transcripts have expired')
    .option(...OUTPUT)
    .action((ref: string, { output: _, ...query }: ExportOptions, command: Command) =>
      writeDownload(command, () => call(api.exportHacks, { params: paramsOf(ref), query })),
    );
}
