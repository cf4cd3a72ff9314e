import { Readable } from 'node:stream';
import { EXPORT_TYPES, type ExportOptions } from '@/lib/core/api/uploads';
import { writeTable, type Table } from '@/lib/formats/export';
import { downloadResponse } from './download';

/** Access is decided in making the table, so a refusal is an ordinary error reply and never half a file. */
export function exportResponse(table: Table, options: ExportOptions): Response {
  const content = Readable.from(writeTable(table, options), { objectMode: false });
  const download = { name: `${table.name}.${options.format}`, size: null, content };
  return downloadResponse(download, `${EXPORT_TYPES[options.format]}; charset=utf-8`);
}
