// An .eval log is a zip archive. A sample is one entry, or a folder in which its messages and attachments lie in chunks.
import { z } from 'zod';
import { IMPORT_LIMITS } from '@/lib/core/api/uploads';
import { malformed, tooLarge, type ResultSource } from '../result';
import { shaped } from '../shape';
import { openZip, type Zip } from '../zip';
import { parsePart, type Log, type Part } from './log';

const SAMPLE = /^(samples\/.*_epoch_\d+)(\.json|\/sample\.json)$/s;
const CHUNK = /^(samples\/.*_epoch_\d+\/(?:messages|attachments))\/(\d+)\.json$/s;
const MAX_MESSAGES = 1_000_000;

const index = z.int().min(0);
const shellSchema = z.looseObject({ message_refs: z.array(z.tuple([index, index])).default([]) });

async function readPart(zip: Zip, name: string): Promise<Part> {
  return parsePart((await zip.read(name)).toString(), zip.placeOf(name));
}

/** The first items of each sequence's chunks, which name them. */
function chunkStarts({ names }: Zip): Map<string, number[]> {
  const starts = new Map<string, number[]>();
  for (const name of names) {
    const [, sequence, start] = CHUNK.exec(name) ?? [];
    if (sequence)
      starts
        .set(sequence, starts.get(sequence) ?? [])
        .get(sequence)
        ?.push(Number(start));
  }
  return starts;
}

async function readChunked(zip: Zip, folder: string, starts: Map<string, number[]>): Promise<Part> {
  const sequence = async (name: string): Promise<unknown[]> => {
    const chunks: unknown[][] = [];
    for (const start of starts.get(`${folder}/${name}`)?.toSorted((a, b) => a - b) ?? []) {
      const { place, value } = await readPart(zip, `${folder}/${name}/${start}.json`);
      chunks.push(shaped(z.array(z.unknown()), value, place, 'Inspect'));
    }
    return chunks.flat();
  };
  const { place, value } = await readPart(zip, `${folder}/sample.json`);
  const shell = shaped(shellSchema, value, place, 'Inspect');
  if (shell.message_refs.reduce((count, [start, end]) => count + Math.max(0, end - start), 0) > MAX_MESSAGES) {
    throw tooLarge(place, 'One sample', IMPORT_LIMITS.sampleBytes);
  }
  const pool = await sequence('messages');
  const metadata = `${folder}/metadata.json`;
  const sample = {
    ...shell,
    messages: shell.message_refs.flatMap(([start, end]) => pool.slice(start, end)),
    attachments: Object.fromEntries((await sequence('attachments')).entries()),
    metadata: zip.has(metadata) ? (await readPart(zip, metadata)).value : {},
  };
  return { place, value: sample };
}

async function* readSamples(source: ResultSource): AsyncGenerator<Part> {
  const zip = await openZip(source);
  try {
    const starts = chunkStarts(zip);
    for (const name of zip.names) {
      const [, folder, ending] = SAMPLE.exec(name) ?? [];
      if (folder) yield await (ending === '.json' ? readPart(zip, name) : readChunked(zip, folder, starts));
    }
  } finally {
    zip.close();
  }
}

export async function openEvalLog(source: ResultSource): Promise<Log> {
  const zip = await openZip(source);
  try {
    // A log gets its header when its run ends.
    const name = ['header.json', '_journal/start.json'].find((one) => zip.has(one));
    if (name) return { header: await readPart(zip, name), samples: () => readSamples(source) };
    const fix = zip.has('xl/workbook.xml')
      ? 'Save the workbook as CSV.'
      : 'Unpack it, and import its files one by one.';
    throw malformed({ file: source.name, message: 'The file is a zip archive, but not an Inspect log.', fix });
  } finally {
    zip.close();
  }
}
