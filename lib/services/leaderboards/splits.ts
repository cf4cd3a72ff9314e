import { z } from 'zod';
import { pickSplit } from '../registry/resolve';

const splitsSchema = z.array(z.object({ name: z.string(), hidden: z.boolean(), tasks: z.int() }));

/** The named or the default split of a Version row, without loading its manifest. */
export function splitOf(version: { splits: unknown }, name?: string): z.infer<typeof splitsSchema>[number] {
  return pickSplit({ ref: 'This version', splits: splitsSchema.parse(version.splits) }, name);
}
