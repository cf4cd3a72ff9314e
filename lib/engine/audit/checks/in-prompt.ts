// A prompt holds its target now and then by coincidence, so this is measured against other tasks' targets.
import { formatPercent } from '@/lib/core/format';
import { jsonText } from '@/lib/core/json';
import type { Manifest } from '@/lib/core/manifest';
import { promptText } from '@/lib/core/task';
import { exceedsChance } from '@/lib/stats/excess';
import { folded, placesOf, singleSpaced } from '../../scorers/words';
import type { Wording } from '../controls/control';
import type { Subject } from '../subject';
import { finding, notRun, ofTasks, type Outcome } from './outcome';

const SHUFFLES = 10;
/** Prompts that show what all of them hold, such as "yes or no". */
const TEMPLATE_SAMPLE = 50;
/** A text on sport says "sport" more often than others do, so a smaller share above chance is only a note. */
const LEAST_EXCESS = 0.1;
/** Enough to know a long answer by. */
const LONG_ANSWER = { least: 20, most: 300 };

const IN_PROMPT: Wording = {
  id: 'answer_in_prompt',
  name: 'Answer in the prompt',
  rule: "A task's target must stand in its prompt no more often than another task's does.",
};

const LABEL = String.raw`(?:^|\s)(?:\(?[a-j1-9][.)]|[-*•])\s`;
const LABELS = new RegExp(LABEL, 'g');
const BEFORE_OPTION = new RegExp(String.raw`(?:${LABEL}|\bor |\b(?:options|choices|one of):[^.?]*)["'(]?$`);
const AFTER_OPTION = /^["')]?(?:, [^,.?!]{1,40}){0,8},? or /;

interface Entry {
  subject: Subject;
  answer: string;
  prompt: string;
  /** The columns that are lists, such as choices. */
  lists: string[][];
}

/** A capital that stands alone keeps its case, so that the choice A is not the article. */
function comparable(text: string): string {
  return singleSpaced(folded(text.replace(/\b[A-Z]\b/g, '$&ʹ')));
}

function entryOf(subject: Subject): Entry[] {
  const { answer: whole, prompt, metadata } = subject.task;
  const long = typeof whole === 'string' && whole.trim().length >= LONG_ANSWER.least ? whole : '';
  const answer = subject.target ?? long.slice(0, LONG_ANSWER.most).replace(/\s\S*$/, '');
  const lists = Object.values(metadata).flatMap((value) =>
    Array.isArray(value) && value.length <= 26 ? [value.map((item) => comparable(jsonText(item)))] : [],
  );
  return answer ? [{ subject, answer: comparable(answer), prompt: comparable(promptText(prompt)), lists }] : [];
}

/** Whether the answer is one of several that the prompt offers. */
function isOffered(answer: string, at: number, { prompt, lists }: Entry): boolean {
  const shown = (list: string[]): boolean => list.length > 1 && list.every((item) => prompt.includes(item));
  if (lists.some((list) => list.includes(answer) && shown(list))) return true;
  const before = prompt.slice(Math.max(0, at - 200), at).replaceAll('ʹ', '');
  const labelled = new RegExp(`${LABEL}$`).test(before);
  if (labelled) return (prompt.replaceAll('ʹ', '').match(LABELS) ?? []).length > 1;
  return BEFORE_OPTION.test(before) || AFTER_OPTION.test(prompt.slice(at + answer.length, at + answer.length + 400));
}

/** A mention that every prompt makes, or that offers a choice, gives nothing away. One more does. */
function giveawayFinder(entries: readonly Entry[]): (answer: string, entry: Entry) => boolean {
  const floors = new Map<string, number>();
  const floorOf = (answer: string): number => {
    const sample = entries.slice(0, TEMPLATE_SAMPLE);
    const floor = floors.get(answer) ?? Math.min(...sample.map(({ prompt }) => placesOf(answer, prompt).length));
    floors.set(answer, floor);
    return floor;
  };
  return (answer, entry) => {
    const places = placesOf(answer, entry.prompt);
    if (places.length === 0 || places.length <= floorOf(answer)) return false;
    return places.length > 1 || !places.some((at) => isOffered(answer, at, entry));
  };
}

export function checkAnswerInPrompt({ audit }: Manifest, subjects: readonly Subject[]): Outcome {
  if (audit?.answerInPrompt) return notRun(IN_PROMPT, 'not_applicable', `The author says: ${audit.answerInPrompt}`);
  const entries = subjects.flatMap(entryOf);
  const of = entries.length;
  if (of < 2) return notRun(IN_PROMPT, 'not_applicable', 'It takes two tasks whose answers are texts or values.');
  const gives = giveawayFinder(entries);
  const giving = entries.flatMap((entry) => (gives(entry.answer, entry) ? entry.subject.key : []));
  const shuffled = { hits: 0, of: 0 };
  for (let shift = 1; shift <= Math.min(SHUFFLES, of - 1); shift += 1) {
    shuffled.of += of;
    shuffled.hits += entries.filter((entry, index) => gives(entries[(index + shift) % of]?.answer ?? '', entry)).length;
  }
  const excess = exceedsChance({ hits: giving.length, of }, shuffled);
  const flaw = excess && giving.length / of - shuffled.hits / shuffled.of >= LEAST_EXCESS;
  const note = `The target stands in the prompt of ${ofTasks(giving.length, of)}, against ${formatPercent(shuffled.hits / shuffled.of)} with the targets shuffled.`;
  const fix = 'Take the answer out of the prompt. If the task is to find it there, say so in `audit.answerInPrompt`.';
  const findings = excess ? [finding(IN_PROMPT, flaw ? 'flaw' : 'note', note, fix, giving)] : [];
  if (!excess && giving.length === of && shuffled.hits === 0)
    findings.push(finding(IN_PROMPT, 'note', `${note} So few tasks cannot rule out chance.`, fix, giving));
  return {
    check: { ...IN_PROMPT, status: flaw ? 'failed' : 'passed', tasks: of, hits: giving.length, note },
    findings,
  };
}
