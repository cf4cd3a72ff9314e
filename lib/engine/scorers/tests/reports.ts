// Reads the hub's own runners, JUnit XML and TAP. Code under test may have spoilt any of them, so none of this throws.
import { SaxesParser } from 'saxes';
import { z } from 'zod';
import { messageOf } from '@/lib/core/errors';
import { markedLines } from '../marked-lines';
import type { TestResult, TestRun } from './results';

const NOTE_LENGTH = 1500;
const NAME_LENGTH = 1000;
const MAX_DEPTH = 100;

const lineSchema = z.union([
  z.tuple([z.literal('result'), z.string(), z.enum(['passed', 'failed', 'skipped']), z.string()]),
  z.tuple([z.literal('unloaded'), z.string(), z.string()]),
  z.tuple([z.literal('planned'), z.array(z.string())]),
  z.tuple([z.enum(['started', 'done', 'disarmed'])]),
]);

/** Null when the runner did not start. */
export function readRunner(report: string, token: string): TestRun | null {
  const lines = markedLines(report, token, lineSchema);
  const said = (word: string): boolean => lines.some(([type]) => type === word);
  if (!said('started')) return null;
  const results = lines.flatMap((line): TestResult[] =>
    line[0] === 'result' ? [{ name: line[1], status: line[2], note: line[3] }] : [],
  );
  const ran = new Set(results.map(({ name }) => name));
  const planned = lines.flatMap((line) => (line[0] === 'planned' ? line[1] : []));
  for (const name of planned) if (!ran.has(name)) results.push({ name, status: 'failed', note: 'It did not run.' });
  const gaps = lines.flatMap((line) => (line[0] === 'unloaded' ? { name: line[1], note: line[2] } : []));
  if (!said('done') && !said('disarmed')) gaps.push({ name: 'The whole run', note: 'It ended before its last test.' });
  return { results, gaps, disarmed: said('disarmed') };
}

function readJunit(xml: string): TestRun {
  const results: TestResult[] = [];
  const parser = new SaxesParser();
  const suites: string[] = [];
  let open: TestResult | undefined;
  let noting = false;
  const note = (text: string): void => {
    if (open && noting) open.note = `${open.note ?? ''}${text}`.slice(-NOTE_LENGTH);
  };
  parser.on('opentag', ({ name: tag, attributes }) => {
    const { name = '', classname, message, status } = attributes;
    if (tag === 'testsuite' && suites.push(name) > MAX_DEPTH) throw new Error('Its suites are nested too deeply.');
    if (tag === 'testcase') {
      const place = classname || suites.at(-1);
      const full = place && place !== name ? `${place.slice(0, NAME_LENGTH)}::${name}` : name;
      open = { name: full, status: status === 'notrun' || status === 'disabled' ? 'skipped' : 'passed' };
    } else if (open && (tag === 'failure' || tag === 'error' || tag === 'skipped')) {
      if (open.status !== 'failed') open.status = tag === 'skipped' ? 'skipped' : 'failed';
      noting = true;
      note(message ? `${message}\n` : '');
    }
  });
  parser.on('text', note);
  parser.on('cdata', note);
  parser.on('closetag', ({ name: tag }) => {
    noting = false;
    if (tag === 'testsuite') suites.pop();
    if (tag !== 'testcase' || !open) return;
    results.push(open);
    open = undefined;
  });
  try {
    // Runners copy a test's output into the report, control characters and all.
    parser.write(xml.replace(/[^\P{Cc}\t\n\r]/gu, '')).close();
    return { results, gaps: [] };
  } catch (error) {
    return { results, gaps: [{ name: 'The report', note: `It is not valid XML. ${messageOf(error)}` }] };
  }
}

function tapResult(passed: boolean, rest: string, number: number): TestResult {
  const directive = /(?:^|[^\\])# ?(?:skip|todo)/i.exec(rest);
  const name = rest
    .slice(0, directive?.index)
    .replace(/ # time=\S+$/, '')
    .trim()
    .replace(/\\([\\#])/g, '$1');
  return { name: name || String(number), status: directive ? 'skipped' : passed ? 'passed' : 'failed' };
}

/** Subtests come indented, before the line of the test that holds them. */
function readTap(text: string): TestRun {
  const gaps: TestRun['gaps'] = [];
  const found: { depth: number; result: TestResult }[] = [];
  const plans: number[] = [];
  let count = 0;
  let block: string | null = null;
  const note = (line: string): void => {
    const last = found.at(-1)?.result;
    if (last?.status === 'failed') last.note = `${last.note ?? ''}${line}\n`.slice(0, NOTE_LENGTH);
  };

  for (const raw of text.split(/\r?\n/)) {
    const line = raw.trimStart();
    const indent = raw.slice(0, raw.length - line.length);
    const [, verdict, rest = ''] = /^(ok|not ok)(?: \d+)?(?: -)?(?: (.*))?$/.exec(line.slice(0, NAME_LENGTH)) ?? [];
    // What a test printed or asserted stands in a YAML block, where it may look like a result.
    if (block !== null && (line === '' || indent.startsWith(block))) {
      if (indent === block && line === '...') block = null;
      else note(raw.slice(block.length));
      continue;
    }
    block = line === '---' && indent ? indent : null;
    if (verdict) {
      const depth = Math.min(indent.length, MAX_DEPTH);
      const result = tapResult(verdict === 'ok', rest, depth === 0 ? ++count : found.length + 1);
      const inner = found.slice(found.findLastIndex((each) => each.depth <= depth) + 1);
      for (const each of inner)
        Object.assign(each, { depth, result: { ...each.result, name: `${result.name}::${each.result.name}` } });
      const explained =
        inner.length > 0 && (result.status === 'passed' || inner.some((each) => each.result.status !== 'passed'));
      if (!explained) found.push({ depth, result });
    } else if (/^1\.\.\d+/.test(raw)) plans.push(parseInt(raw.slice(3), 10));
    else if (/^bail out!/i.test(line)) gaps.push({ name: 'The whole run', note: line.slice(0, NOTE_LENGTH) });
    else if (
      line.startsWith('# ') &&
      !/^# (Subtest|tests|suites|pass|fail|cancelled|skipped|todo|duration_ms)\b/.test(line)
    )
      note(line.slice(2));
  }
  const planned = plans.reduce((sum, plan) => sum + plan, 0);
  if (count > 0 && planned !== count) {
    const note = plans.length > 0 ? `It plans ${planned} tests and has ${count}.` : 'It has no plan, such as 1..5.';
    gaps.push({ name: 'The report', note });
  }
  return { results: found.map(({ result }) => result), gaps };
}

export function readReport(text: string): TestRun {
  const start = text.trimStart();
  return start.startsWith('<') ? readJunit(start) : readTap(text);
}
