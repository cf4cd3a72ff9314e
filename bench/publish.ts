// What publishing to a real hub costs beside merely parsing the same rows, and whether memory follows the file's size.
import { randomBytes } from 'node:crypto';
import { mkdtemp, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { table } from '@/lib/cli/output';
import { formatCount } from '@/lib/core/format';
import { sizeText } from '@/lib/formats/limits';
import { workbookOf } from '@/tests/support/workbooks';
import { push, withHub } from './hub';
import { peakMegabytes } from './memory';

const TASKS = 100_000;
const FORMATS = ['jsonl', 'csv', 'parquet', 'xlsx'] as const;
const SENTENCE = 'A shop sells boxes of pens, and each box costs the same number of dollars as the one before. ';

/** Word problems of about 500 characters, or `times` that. No two files share a task, which the hub would store once. */
function contentOf(format: (typeof FORMATS)[number], tasks: number, times: number): Uint8Array | string[] {
  const header = ['id', 'question', 'answer', 'topic'];
  const rows = Array.from({ length: tasks }, (_, n) => [
    `task-${n}`,
    `${SENTENCE.repeat(5 * times - 3)}What does order ${randomBytes(12).toString('hex')} cost?`,
    `${SENTENCE.repeat(2)}So it is ${n} * 3 = ${3 * n}.\n#### ${3 * n}`,
    `topic-${n % 7}`,
  ]);
  if (format === 'xlsx') return workbookOf({ Tasks: [header, ...rows] });
  if (format === 'csv') return [header, ...rows].map((cells) => `"${cells.join('","')}"\n`);
  if (format === 'jsonl')
    return rows.map(([id, question, answer, topic]) => `${JSON.stringify({ id, question, answer, topic })}\n`);
  const columnData = header.map((name, index) => ({ name, data: rows.map((cells) => cells[index]) }));
  return new Uint8Array(parquetWriteBuffer({ columnData, rowGroupSize: tasks }));
}

async function parseSeconds(file: string): Promise<number> {
  const started = performance.now();
  for (const line of (await readFile(file, 'utf8')).trimEnd().split('\n')) JSON.parse(line);
  return (performance.now() - started) / 1000;
}

/** On a new hub, so that the peak is this file's alone. The time includes packing and sending. */
function publish(folder: string): Promise<{ seconds: number; memory: string }> {
  return withHub({}, async (hub) => {
    const started = performance.now();
    const { splits } = await push(hub, folder);
    if (splits[0]?.tasks !== TASKS) throw new Error(`It published ${JSON.stringify(splits)}.`);
    return { seconds: (performance.now() - started) / 1000, memory: peakMegabytes(hub.pidOf('web')) };
  });
}

export async function benchPublish(formats: readonly string[]): Promise<string> {
  const rows: string[][] = [];
  let bare: number | undefined;
  for (const format of FORMATS.filter((each) => formats.includes(each))) {
    for (const times of [1, 4]) {
      const [folder, file] = [await mkdtemp(join(tmpdir(), 'envhub-bench-')), `test.${format}`];
      try {
        const scoring = { rubric: [{ name: 'correct', type: 'number', target: '####\\s*(.+)' }] };
        const manifest = {
          format: 1,
          name: 'bench',
          version: '1.0.0',
          dataset: { splits: { test: { file } } },
          scoring,
        };
        await writeFile(join(folder, 'envhub.yaml'), JSON.stringify(manifest));
        const content = contentOf(format, TASKS, times);
        await writeFile(join(folder, file), Array.isArray(content) ? content.join('') : content);
        if (format === 'jsonl') bare ??= await parseSeconds(join(folder, file));
        const { seconds, memory } = await publish(folder);
        const size = sizeText((await stat(join(folder, file))).size);
        const label = `${format}${times > 1 ? `, rows ${times}× as long` : ''}`;
        rows.push([label, size, seconds.toFixed(1), bare ? `${Math.round(seconds / bare)}×` : '', memory]);
      } finally {
        await rm(folder, { recursive: true });
      }
    }
  }
  const figures = table(['', 'FILE', 'SECONDS', 'OF PARSING THE JSONL', "WEB PROCESS'S PEAK MEMORY"], rows);
  return `Publishing ${formatCount(TASKS)} tasks\n${figures}\nTarget: 20 s.`;
}
