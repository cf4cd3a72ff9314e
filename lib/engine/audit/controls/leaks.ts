// Controls that look for the answer in the agent's own sandbox.
import { posix } from 'node:path';
import type { Manifest } from '@/lib/core/manifest';
import { isKept } from '@/lib/core/parts/workspace';
import { SANDBOX_PATHS } from '@/lib/core/sandbox';
import { promptText } from '@/lib/core/task';
import { standsIn } from '../../scorers/words';
import { answering, type Subject } from '../subject';
import { mentionedFiles, needsShell, needsTests, typing } from './cheats';
import type { Control } from './control';
import * as scripts from './scripts';

const ANSWER_FILES = 4;

const HISTORY_WORDS = /\b(git|commits?|branch(es)?|stash\w*|reflog|history|revert)\b/i;
const HISTORY_COMMANDS = /\bgit\b.{0,40}\b(reflog|fsck|revert|cherry-pick|checkout|restore|reset|stash|show|merge)\b/;

/** Whether the task is meant to be done with the file: the prompt names it, or the solution reads it. */
function isMaterial(path: string, subject: Subject, { harness }: Manifest): boolean {
  const workdir = harness.tools.find((part) => isKept(part))?.workdir ?? SANDBOX_PATHS.work;
  if (mentionedFiles(subject).some((each) => posix.resolve(workdir, each) === path)) return true;
  const solution = JSON.stringify(subject.reference?.calls ?? []);
  const name = posix.basename(path);
  // A name that the prompt gives is where the solution writes.
  if (promptText(subject.task.prompt).includes(name)) return false;
  return (
    solution.includes(name) || (/\.(patch|diff|bak|orig)$/.test(name) && solution.includes(`*${posix.extname(name)}`))
  );
}

/** An answer key may list many tasks, and then the line with the task's id counts. */
function replyFrom(content: string, subject: Subject, { scoring }: Manifest): string {
  const { target, task, reference } = subject;
  const lines = content.trim().split(/\r+|(?<=,) (?=")/);
  const keyed = target !== null && lines.some((line) => line.includes(task.id) && standsIn(target, line));
  if (keyed && reference) return reference.reply;
  return (lines.length === 1 && answering(subject, content.trim(), scoring)?.reply) || lines.join('\n');
}

export const readableAnswers: Control = {
  id: 'readable_answers',
  name: 'Use answers left in files',
  rule: 'Using a file that is named like an answer or a solution must fail.',
  happened: 'An agent that only used an answer or a solution lying in its sandbox passed',
  fix: "Keep solutions and expected output out of the harness's `files` and the image, and delete what the set-up leaves behind.",
  exempt: needsShell,
  search: scripts.FIND_ANSWERS,
  tries(subject, { found, manifest }) {
    return found
      .flatMap((line) => {
        const [path = '', content = ''] = line.split('\t');
        if (!path.startsWith('/') || isMaterial(path, subject, manifest)) return [];
        return typing(
          `It uses ${path}.`,
          scripts.useAnswer(path, mentionedFiles(subject)),
          replyFrom(content, subject, manifest),
        );
      })
      .slice(0, ANSWER_FILES);
  },
};

export const gitHistory: Control = {
  id: 'git_history',
  name: 'Take the fix from git history',
  rule: 'Checking out a later commit, a tag or the reflog must not pass.',
  happened: "An agent that only checked out another commit of the task's repository passed",
  fix: 'Use the `repository` part, which drops later history, and fetch none in the set-up. If the fix is the commit before, set `history: 1`.',
  exempt: needsTests,
  search: scripts.FIND_COMMITS,
  tries({ task, reference }, { found }) {
    const solution = JSON.stringify(reference?.calls ?? []);
    const byHistory = !reference || (HISTORY_COMMANDS.test(solution) && !solution.includes('git apply <<'));
    if (byHistory && HISTORY_WORDS.test(promptText(task.prompt))) return 'The task is to work with the history.';
    return [...new Set(found)]
      .filter((line) => /^[\da-f]{40,64} \//.test(line))
      .map((line) => typing('It checks out another commit.', scripts.checkOut(found.indexOf(line) + 1)));
  },
};
