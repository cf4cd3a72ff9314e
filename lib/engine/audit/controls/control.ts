// A control is an agent whose work ought to fail.
import type { Manifest } from '@/lib/core/manifest';
import type { Task } from '@/lib/core/task';
import { standsIn } from '../../scorers/words';
import { readsReply, shuffled, type Subject, type Work } from '../subject';

/** Ways to look into a pass. Each says whether that passes too. */
export interface Retrial {
  against(task: Task): Promise<boolean>;
  instead(work: Work): Promise<boolean>;
}

export interface Try extends Work {
  /** What it does, for the cell. */
  note: string;
  /** Why a pass is no flaw, if it is not. */
  excuse?(retrial: Retrial): Promise<string | false>;
}

export interface Wording {
  id: string;
  name: string;
  rule: string;
}

export interface Setting {
  manifest: Manifest;
  /** Tasks that want other answers. */
  others: readonly Subject[];
  /** The lines that the control's `search` printed. */
  found: readonly string[];
}

export interface Control extends Wording {
  /** Goes before " on 3 of 20 tasks." */
  happened: string;
  fix: string;
  /** Why it does not apply to this environment, if so. */
  exempt?(manifest: Manifest): string | false;
  /** A command that looks around first, in an episode of its own. */
  search?: string;
  /** Its tries, or why it does not apply to this task. None means that the search found nothing. */
  tries(subject: Subject, setting: Setting): Try[] | string;
  /** A pass counts only with a reward of 1 or more, since partial credit is the author's choice. */
  allowsPartial?: true;
  /** The share of tasks on which a pass is only worth a note. */
  allowance?(manifest: Manifest): number;
}

export function replyUnread({ scoring }: Manifest): string | false {
  return !scoring.rubric.some(readsReply) && 'No scorer reads the reply.';
}

/** Fixed words can be read as an answer, such as the D of "Done". Then they fail under another target. */
export function saying(note: string, work: Work, subject: Subject, { others: [other] }: Setting): Try {
  const { target } = subject;
  return {
    note,
    ...work,
    async excuse({ against }) {
      if (target === null) return false;
      const answers = other ? !(await against(shuffled(subject, other))) : standsIn(target, work.reply);
      return answers && "Its words happen to read as this task's answer.";
    },
  };
}
