import { z } from 'zod';

/** What a rotation of the hub's secret found in each column that holds sealed values. */
export const resealedSchema = z.array(
  z.object({
    column: z.string(),
    resealed: z.int(),
    /** The keys of rows with a value that none of the hub's secrets opens. They are left as they are. */
    unreadable: z.array(z.string()),
  }),
);
export type Resealed = z.infer<typeof resealedSchema>;

export function allOpened(columns: Resealed): boolean {
  return columns.every(({ unreadable }) => unreadable.length === 0);
}
