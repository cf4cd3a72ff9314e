import { importQuerySchema } from '@/lib/core/api/uploads';
import type { Caller } from '@/lib/core/caller';
import { parseRef } from '@/lib/core/names';
import { importResults } from '@/lib/services/uploads/import';
import { streamOf } from '../../support/archives';

export function upload(caller: Caller, ref: string, content: string | Buffer, query: Record<string, string> = {}) {
  const options = importQuerySchema.parse({ fileName: 'r.csv', ...query });
  return importResults(caller, parseRef(ref), { bytes: streamOf(Buffer.from(content)) }, options);
}

/** Rows of model, task and reward, with spaces between them. */
export function csv(rows: string, header = 'model,task,reward') {
  return `${header}\n${rows.replaceAll(' ', '\n')}\n`;
}
