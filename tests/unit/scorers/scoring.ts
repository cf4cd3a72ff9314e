import type { Json } from '@/lib/core/json';
import { scorerSchema } from '@/lib/core/scoring';
import type { Task } from '@/lib/core/task';
import { builtInOf, isBuiltIn } from '@/lib/engine/scorers/built-ins';

export function taskWith(answer: Json, rest: Partial<Task> = {}): Task {
  return { id: 't1', prompt: 'What is it?', answer, metadata: {}, ...rest };
}

/** A built-in scorer as a manifest would declare it. */
export function scorer(type: string, options: object = {}, rest: Partial<Task> = {}) {
  const spec = scorerSchema.parse({ name: 'correct', type, ...options });
  if (!isBuiltIn(spec)) throw new Error(`${type} is not built in`);
  return (answer: Json, reply: string) => builtInOf(spec.type)(spec, { task: taskWith(answer, rest), reply });
}

export const SEEDED = { seed: 1319, numRuns: 200 };
