// Scores a reply that was made elsewhere, with the same episode and the same grading as a run.
import type { Definition } from '@/lib/core/definition';
import type { Grade } from '@/lib/core/outcome';
import type { SandboxDriver } from '@/lib/core/sandbox';
import type { Task } from '@/lib/core/task';
import type { TranscriptEvent } from '@/lib/core/transcript';
import { driveReply } from '@/lib/engine/drivers/reply';
import { Episode } from '@/lib/engine/episode';
import { grade } from '@/lib/engine/grade';

export interface ScoringContext {
  definition: Definition;
  sandboxes: SandboxDriver;
  signal: AbortSignal;
}

export async function scoreReply(task: Task, reply: string, context: ScoringContext): Promise<Grade> {
  const events: TranscriptEvent[] = [];
  const journal = { append: (event: TranscriptEvent) => void events.push(event), save: () => Promise.resolve() };
  // A finished reply calls no tool, so none is opened.
  const harness = { ...context.definition.manifest.harness, tools: [] };
  await driveReply(await Episode.open({ ...context, harness, prompt: task.prompt, journal }), reply);
  return grade(task, events, { ...context, judge: null });
}
