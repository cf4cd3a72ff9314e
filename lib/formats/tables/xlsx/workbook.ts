// The parts of an xlsx workbook (ECMA-376), found through its relationships, since writers name them as they like.
import { posix } from 'node:path';
import { messageOf, type HubError } from '@/lib/core/errors';
import { excerpt } from '@/lib/core/text';
import { isAttributed } from '../../faults';
import { LIMITS } from '../../limits';
import { openZipArchive, type ZipArchive, type ZipEntry } from '../../zip';
import { unreadable } from '../row';
import { isTrue, readXml } from './xml';

const MAX_LIST_BYTES = 16 * 1024 * 1024;

export interface Sheet {
  name: string;
  hidden: boolean;
  entry: ZipEntry;
}

export interface Workbook {
  sheets: Sheet[];
  strings: ZipEntry | undefined;
  styles: ZipEntry | undefined;
  date1904: boolean;
  /** Its writer computes no formulas, and leaves that to the program that opens it. */
  uncalculated: boolean;
  close(): void;
}

export function workbookFault(file: string, error: unknown): unknown {
  if (isAttributed(error)) return error;
  const message = `The workbook is damaged or cut short (${excerpt(messageOf(error).replace(/\.(\s.*)?$/s, ''), 100)}).`;
  return unreadable({ file, message, fix: 'Open it in a spreadsheet, and save it again.' });
}

function notWorkbook(file: string, names: string[]): HubError {
  const has = (pattern: RegExp): boolean => names.some((name) => pattern.test(name));
  const refuse = (kind: string, fix = 'Save it as .xlsx or CSV.'): HubError =>
    unreadable({ file, message: `The file is ${kind}.`, fix });
  if (has(/^content\.xml$/)) return refuse('an OpenDocument file');
  if (has(/^xl\/workbook\.bin$/)) return refuse('a binary Excel workbook');
  if (has(/\.iwa$/)) return refuse('a Numbers document');
  if (has(/^\[content_types\]\.xml$/)) return refuse('an Office document with no sheets');
  return refuse('a zip archive', 'Unpack it, and use the file inside.');
}

async function readParts(zip: ZipArchive, file: string): Promise<Workbook> {
  if (zip.count > LIMITS.files) throw notWorkbook(file, []);
  const parts = new Map<string, ZipEntry>();
  for await (const entry of zip.entries())
    parts.set(entry.name.replaceAll('\\', '/').replace(/^\//, '').toLowerCase(), entry);

  function list(path: string): ZipEntry | undefined {
    const entry = parts.get(path);
    if (entry && entry.size > MAX_LIST_BYTES) throw new Error(`${path} is too large`);
    return entry;
  }
  async function relations(part: string): Promise<{ id: string; type: string; path: string }[]> {
    const found: { id: string; type: string; path: string }[] = [];
    const { dir, base } = posix.parse(part);
    await readXml(list(posix.join(dir, '_rels', `${base}.rels`)), {
      open(name, { Id: id = '', Type: type = '', Target: target = '' }) {
        const path = posix.resolve('/', dir, target).slice(1).toLowerCase();
        if (name === 'Relationship') found.push({ id, type: posix.basename(type), path });
      },
    });
    return found;
  }

  const main = (await relations('')).find(({ type }) => type === 'officeDocument')?.path ?? 'xl/workbook.xml';
  const related = await relations(main);
  const ofType = (wanted: string): ZipEntry | undefined =>
    parts.get(related.find(({ type }) => type === wanted)?.path ?? '');
  const sheets = new Map(
    related.flatMap(({ id, type, path }) => (type === 'worksheet' ? [[id, parts.get(path)] as const] : [])),
  );
  if (!main.endsWith('.xml') || sheets.size === 0) throw notWorkbook(file, [...parts.keys()]);
  const book: Workbook = {
    sheets: [],
    strings: ofType('sharedStrings'),
    styles: ofType('styles'),
    date1904: false,
    uncalculated: false,
    close: () => zip.close(),
  };
  await readXml(list(main), {
    open(name, attributes) {
      if (name === 'workbookPr') book.date1904 ||= isTrue(attributes.date1904);
      if (name === 'calcPr') book.uncalculated = isTrue(attributes.fullCalcOnLoad);
      if (name !== 'sheet') return;
      const id = Object.entries(attributes).find(([key]) => key.endsWith(':id'))?.[1] ?? '';
      const entry = sheets.get(id);
      if (sheets.has(id) && !entry) throw new Error('a sheet is missing');
      if (entry)
        book.sheets.push({ name: attributes.name ?? '', hidden: /hidden/i.test(attributes.state ?? ''), entry });
      if (book.sheets.length > LIMITS.sheets) throw new Error(`it has over ${LIMITS.sheets} sheets`);
    },
  });
  return book;
}

export async function openWorkbook(file: string, path: string): Promise<Workbook> {
  let zip: ZipArchive | undefined;
  try {
    zip = await openZipArchive(path);
    return await readParts(zip, file);
  } catch (error) {
    zip?.close();
    throw workbookFault(file, error);
  }
}
