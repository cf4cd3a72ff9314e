// A runner in a sandbox reports in lines of JSON. Each starts with a token that the code under test is not told.
import type { z } from 'zod';
import { tryJson } from '@/lib/core/json';

/** Whatever else was written there, or does not fit the schema, is passed over. */
export function markedLines<Line>(report: string, token: string, schema: z.ZodType<Line>): Line[] {
  return report.split('\n').flatMap((line) => {
    const read = line.startsWith(token) ? schema.safeParse(tryJson(line.slice(token.length))) : undefined;
    return read?.success ? [read.data] : [];
  });
}
