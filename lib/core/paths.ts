import { z } from 'zod';

/** A path inside an environment's folder. */
export const relativePathSchema = z
  .string()
  .min(1)
  .refine((path) => !path.startsWith('/') && !path.split('/').includes('..'), {
    message: "Use a path inside the environment's folder, such as data/test.jsonl.",
  });
