import type { z } from 'zod';
import { excerpt } from '@/lib/core/text';
import type { Place } from '../tables/row';
import { malformed, within } from './result';

/** Parses a part of another tool's file, or refuses the file naming the field. */
export function shaped<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  place: Place,
  tool: string,
): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw malformed({
    ...within(place, excerpt(issue?.path.join('.') ?? '', 120)),
    message: `This is not as ${tool} writes it (${issue?.message}).`,
    fix: 'Import the file as it was written.',
  });
}
