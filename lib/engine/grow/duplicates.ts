// Finds the proposals that repeat a task, or each other. Only the proposals are held, so a version of any size streams by.
import { formatPercent } from '@/lib/core/format';
import { canonicalJson, jsonText } from '@/lib/core/json';
import type { Manifest } from '@/lib/core/manifest';
import { promptText, type Task } from '@/lib/core/task';
import { shortTargets } from '../audit/target';
import { folded } from '../scorers/words';

/** Shares of word pairs in common, from which two tasks are one. */
const ALIKE = { always: 0.9, withSameAnswer: 0.6 };
/** Fewer tasks cannot tell their common wording from chance. */
const LEAST_SAMPLE = 5;
// Scripts without spaces go by the character. Signs count, since 3 + 4 is not 3 * 4.
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{L}\p{M}\p{N}]+|[\p{S}*/%-]/gu;

/** The columns that mark a variant. */
export const GROWN_PREFIX = 'grown_';

interface Print {
  text: string;
  pairs: Set<string>;
  answer: string;
}

export class DuplicateFinder {
  /** By proposal: what it repeats. */
  readonly found = new Map<number, string>();
  private readonly common = new Set<string>();
  private readonly proposals = new Map<number, Print>();
  private readonly byPair = new Map<string, number[]>();
  private readonly byText = new Map<string, number[]>();

  /** Wording that most of `sample` shares, such as instructions, makes no two tasks alike. */
  constructor(
    private readonly manifest: Manifest,
    sample: readonly Task[],
  ) {
    const counts = new Map<string, number>();
    for (const task of sample.length >= LEAST_SAMPLE ? sample : [])
      for (const pair of this.printOf(task).pairs) counts.set(pair, (counts.get(pair) ?? 0) + 1);
    for (const [pair, count] of counts) if (2 * count > sample.length) this.common.add(pair);
  }

  private printOf(task: Task): Print {
    const { harness, scoring } = this.manifest;
    // With tools, the same words can set different tasks.
    const own = Object.entries(task.metadata).filter(([name]) => !name.startsWith(GROWN_PREFIX));
    const setting = harness.tools.length > 0 ? canonicalJson(Object.fromEntries(own)) : '';
    const words = `${promptText(task.prompt)} ${setting}`.normalize('NFKC').toLowerCase().match(WORD) ?? [];
    const pairs = words.slice(1).map((word, index) => `${words[index]} ${word}`);
    return {
      text: words.join(' '),
      pairs: new Set(pairs.filter((pair) => !this.common.has(pair))),
      answer: folded(shortTargets(scoring, task)[0] ?? jsonText(task.answer)),
    };
  }

  add(number: number, task: Task): void {
    const print = this.printOf(task);
    this.proposals.set(number, print);
    this.byText.set(print.text, [...(this.byText.get(print.text) ?? []), number]);
    for (const pair of print.pairs) this.byPair.set(pair, [...(this.byPair.get(pair) ?? []), number]);
  }

  /** Marks the proposals that repeat `task`, of those numbered above `after`. */
  compare(task: Task, name: string, after = 0): void {
    const other = this.printOf(task);
    const mark = (number: number, reason: string): void => {
      if (number > after && !this.found.has(number)) this.found.set(number, reason);
    };
    for (const number of this.byText.get(other.text) ?? []) mark(number, `It has the prompt of ${name}.`);
    const shared = new Map<number, number>();
    for (const pair of other.pairs)
      for (const number of this.byPair.get(pair) ?? []) shared.set(number, (shared.get(number) ?? 0) + 1);
    for (const [number, count] of shared) {
      const own = this.proposals.get(number);
      if (!own) continue;
      const share = (2 * count) / (own.pairs.size + other.pairs.size);
      const same = own.answer === other.answer;
      if (share < (same ? ALIKE.withSameAnswer : ALIKE.always)) continue;
      mark(number, `It shares ${formatPercent(share)} of its wording${same ? ', and its answer,' : ''} with ${name}.`);
    }
  }
}
