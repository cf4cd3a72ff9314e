// Runs a task's own test script, which installs what it needs and says by itself how the agent did.
import type { Mark } from '@/lib/core/outcome';
import type { CommandResult, Sandbox } from '@/lib/core/sandbox';
import { scriptPlace } from '@/lib/core/task-image';
import { storableText } from '@/lib/core/text';
import { outageIn, REWARD_FOLDER, TEST_LOG, TEST_SCRIPT_RUNNER } from '@/lib/core/warming';
import { killAll, MB, runStep, StepFailure } from '../../harness/workspace/guest';
import type { Verdict } from '../scorer';
import type { TestPlan } from './run';
import { readPytestSummary, readReward } from './script-results';
import { tally } from './tally';

const SHOWN_CHARACTERS = 3000;

export interface ScriptRun extends Pick<CommandResult, 'end' | 'cap'> {
  /** Its first and last megabyte. */
  log: string;
  rewardJson: string | null;
  rewardText: string | null;
  /** The line that shows a download to have failed. */
  outage: string | null;
}

/** Its first megabyte, or with `read_ends` its last one too. Null where it cannot be read. */
export function readFile(sandbox: Sandbox, path: string, step = 'read_file'): Promise<string | null> {
  return runStep(sandbox, ['workspace.sh', step, path, String(MB)], { seconds: 60 }).then(String, (error: unknown) => {
    if (error instanceof StepFailure) return null;
    throw error;
  });
}

/** `atEnd` is called while what the script left running still runs. */
export async function runScript(
  sandbox: Sandbox,
  { spec, part, task }: TestPlan,
  atEnd?: (sandbox: Sandbox) => Promise<void>,
): Promise<ScriptRun> {
  const argv = [...TEST_SCRIPT_RUNNER, 'replay', part.workdir, scriptPlace(spec, task)];
  const { end, cap } = await sandbox.run({ argv, input: '', seconds: spec.seconds, outputBytes: 2 });
  await atEnd?.(sandbox);
  await killAll(sandbox);
  const log = (await readFile(sandbox, TEST_LOG, 'read_ends')) ?? '';
  const rewardJson = await readFile(sandbox, `${REWARD_FOLDER}/reward.json`);
  const rewardText = await readFile(sandbox, `${REWARD_FOLDER}/reward.txt`);
  return { end, cap, log, rewardJson, rewardText, outage: outageIn(log) };
}

export function scriptVerdict({ spec, part, expected }: TestPlan, ran: ScriptRun): Verdict {
  const { end, cap, log, outage } = ran;
  const tests = tally({ results: readPytestSummary(log), gaps: [] }, expected, spec.partial);
  function verdict(value: number, sentence: string, mark: Mark | null = null, items = tests.items): Verdict {
    const why = outage ? ` On the agent's work alone, the script failed to install something: ${outage}` : '';
    const explanation = value >= 1 ? sentence : `${sentence}${why}\n${log.slice(-SHOWN_CHARACTERS)}`;
    return { value, extracted: null, target: null, explanation: storableText(explanation.trim()), mark, items };
  }
  if (end.type === 'timeout') return verdict(0, `The tests hit their time cap of ${spec.seconds} s.`, 'time_cap');
  if (cap === 'memory') return verdict(0, `The tests hit the memory cap of ${part.memoryMb} MB.`, 'memory_cap');
  if (end.type === 'lost') return verdict(0, 'The code under test wrecked the sandbox.');
  if (spec.result === 'pytest') return verdict(tests.value, tests.sentence);
  const reward = readReward(ran.rewardJson, ran.rewardText);
  if ('fault' in reward) return verdict(0, reward.fault);
  return verdict(reward.value, reward.sentence, null, [...reward.items, ...tests.items]);
}
