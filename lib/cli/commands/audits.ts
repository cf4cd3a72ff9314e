// audit: of a version on the hub, or of a folder on this machine.
import { setTimeout as sleep } from 'node:timers/promises';
import { Option, type Command } from 'commander';
import * as api from '@/lib/core/api/audits';
import type { AuditReport } from '@/lib/core/audit';
import { progressText } from '@/lib/core/audit-status';
import { HubError } from '@/lib/core/errors';
import { parseRef } from '@/lib/core/names';
import { isUnderWay } from '@/lib/core/under-way';
import { describeAudit, describeReport } from '../audit-report';
import { call } from '../client';
import { isFolder } from '../is-folder';
import { judgesOf, withJudgeChoice, type JudgeOptions } from '../judge-options';
import { collect, integerOption, numberOption, refuseFlags } from '../options';
import { print, printable } from '../output';
import { despiteOutage } from '../waiting';
import { addQuarantineCommands } from './audits-quarantine';

const POLL_MS = { first: 100, longest: 1000 };
/** A quick audit prints no progress. */
const QUIET_MS = 2000;

interface AuditOptions extends JudgeOptions {
  again?: boolean;
  cancel?: boolean;
  number?: number;
  owner?: string;
  sample?: number;
  secret?: string[];
  allowNetwork?: boolean;
  cells?: string;
  budget?: number;
  wait?: boolean;
}

function progressPrinter(): (line: string) => void {
  const due = performance.now() + QUIET_MS;
  let last = '';
  return (line) => {
    if (line !== last && performance.now() > due) process.stderr.write(`${printable((last = line))}\n`);
  };
}

async function waitFor(first: api.Audit, number: number | undefined): Promise<api.Audit> {
  const { owner, name, version } = parseRef(first.ref);
  const say = progressPrinter();
  let audit = first;
  for (let pause = POLL_MS.first; ; pause = Math.min(pause * 1.5, POLL_MS.longest)) {
    const open = audit.history.findLast(isUnderWay);
    if (!open) return audit;
    say(progressText(open));
    await sleep(pause);
    audit = await despiteOutage(() => call(api.getAudit, { params: { owner, name }, query: { version, number } }));
  }
}

async function auditVersion(ref: string, options: AuditOptions, command: Command): Promise<AuditReport | null> {
  const { sample, owner, number, wait, budget: budgetUsd } = options;
  refuseFlags(options, ['secret', 'allowNetwork', 'cells'], `is for a folder. To name one, write ./${ref}.`);
  const { version, ...params } = parseRef(ref);
  if (options.cancel) {
    print(command, await call(api.cancelAudit, { params, query: { version } }), describeAudit);
    return null;
  }
  const { judge, panel } = judgesOf(options);
  const again = Boolean(options.again ?? judge ?? panel) || sample !== undefined;
  if (!again) refuseFlags(options, ['owner', 'budget'], 'is for a new audit. Add --again.');
  const first = await (again
    ? call(api.startAudit, { params, query: { version }, body: { sample, judge, panel, owner, budgetUsd } })
    : call(api.getAudit, { params, query: { version, number } }));
  const audit = wait ? await waitFor(first, number) : first;

  const asked = again ? first.history[0]?.number : number;
  const entry = audit.history.find((each) => asked === undefined || each.number === asked);
  if (wait && (audit.number === null || (again && !entry?.verdict))) {
    const ending = entry?.status === 'cancelled' ? 'was cancelled' : 'failed';
    throw new HubError(
      'unavailable',
      `The audit of ${audit.ref} ${ending}, so it has no verdict. ${entry?.error ?? ''}`.trim(),
    );
  }
  print(command, audit, describeAudit);
  return again && !wait ? null : audit;
}

async function auditHere(dir: string, options: AuditOptions, command: Command): Promise<AuditReport> {
  const { sample, secret, allowNetwork, cells } = options;
  refuseFlags(options, ['cancel', 'number', 'owner', 'budget'], 'is for a version on the hub, not a folder.');
  const { judge, panel } = judgesOf(options);
  const say = progressPrinter();
  const { auditFolder } = await import('../local/audit');
  const report = await auditFolder(dir, {
    sample,
    secret,
    allowNetwork,
    cells,
    judge,
    panel,
    onProgress: ({ check, done, total }) => say(`Check ${done + 1} of ${total}: ${check}.`),
  });
  print(command, report, () => describeReport(report.environment, report));
  return report;
}

export function addAuditCommands(program: Command): void {
  const starting = ['again', 'sample', 'judgeModel'];
  const command = program
    .command('audit')
    .description("check that an environment's scoring can be trusted; exits with 1 if it is flawed")
    .argument('[ref]', 'owner/name[@version], or a folder such as ./sums', '.')
    .option('--wait', 'wait until no audit is under way')
    .option('--again', 'start a new audit, as --sample and a judge also do')
    .option('--sample <n>', 'play every control on this many tasks', integerOption)
    .addOption(new Option('--number <n>', 'show an earlier audit').argParser(integerOption).conflicts(starting))
    .addOption(new Option('--cancel', 'cancel the audit that a maintainer started').conflicts([...starting, 'number']));
  withJudgeChoice(command)
    .option('--owner <team>', "use this team's saved models")
    .option('--budget <usd>', 'fail before the judges could cost more than this', numberOption)
    .optionsGroup('For a folder:')
    .option('--secret <variable>', 'pass on a variable that the manifest lists in `secrets`; may be repeated', collect)
    .option('--allow-network', 'grant the network to an environment that asks for it')
    .option('--cells <file>', "write every control's transcript there, as JSON Lines")
    .action(async (ref: string, options: AuditOptions) => {
      const report = await ((await isFolder(ref)) ? auditHere : auditVersion)(ref, options, command);
      if (report?.verdict === 'flawed') process.exitCode = 1;
    });
  addQuarantineCommands(program);
}
