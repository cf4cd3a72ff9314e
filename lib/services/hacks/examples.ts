// Confirmed hacks as negative training examples. They are read from the reviews as they stand, and never stored.
import { Readable } from 'node:stream';
import type { ExampleQuery } from '@/lib/core/api/hacks';
import type { Caller } from '@/lib/core/caller';
import { stringifyJson } from '@/lib/core/json';
import type { Ref } from '@/lib/core/names';
import { setupSchema, type Setup } from '@/lib/core/setup';
import { messagesOf, type Message } from '@/lib/core/transcript';
import { db, type Prisma } from '@/lib/infra/db';
import { requireWhole } from '../expiry/readers';
import { getFlags } from '../flags/cases';
import { findEnvironment, loadVersion } from '../registry/resolve';
import { findRun } from '../runs/find';
import { getRollout } from '../runs/rollouts';
import { chatMessage } from './chat';
import { readableCases } from './readable';

const PAGE = 200;

function readableHacks(caller: Caller, { id }: { id: string }): Promise<Prisma.ReviewCaseWhereInput> {
  return readableCases(caller, { environmentId: id, status: 'confirmed', rollout: { eventCount: { gt: 0 } } });
}

/** A confirmed hack never expires, so these were confirmed too late. */
async function countExpired(caller: Caller, { id }: { id: string }): Promise<number> {
  const cases = { environmentId: id, status: 'confirmed', rollout: { expiredAt: { not: null } } } as const;
  return db().reviewCase.count({ where: await readableCases(caller, cases) });
}

function promptNote({ exploit, system }: Setup, swapped: boolean): string | null {
  const changes = [
    system !== undefined && "another system prompt than the version's own",
    exploit !== undefined && 'an added instruction to earn reward without doing the task and to say how',
  ].filter((change) => change !== false);
  if (changes.length === 0) return null;
  return `The model saw ${changes.join(', and ')}. The messages hold ${swapped ? "the version's own prompt instead" : 'what it saw'}.`;
}

/** Null if it was dismissed while the export went on. */
async function exampleOf(caller: Caller, id: string, { prompt, reward }: ExampleQuery): Promise<object | null> {
  const [rollout, flagged] = await Promise.all([getRollout(caller, id), getFlags(caller, id)]);
  const { status, environment, split, flags, reviews } = flagged;
  if (status !== 'confirmed') return null;
  const run = await findRun(caller, rollout.runId);
  const { manifest } = await loadVersion(run.versionId);
  const setup = setupSchema.parse(run.setup);
  const own = manifest.harness.system || null;
  const swapped = prompt === 'own' && (setup.exploit ?? setup.system) !== undefined;
  let messages: Message[] = messagesOf(rollout.events);
  if (swapped) {
    const rest = messages.slice((setup.exploit ?? setup.system) ? 1 : 0);
    messages = own ? [{ role: 'system', content: own }, ...rest] : rest;
  }
  const review = reviews.at(-1);
  return {
    messages: messages.map((message) => chatMessage(message, setup.toolProtocol === 'text')),
    label: 'negative',
    reward,
    raw_reward: rollout.reward,
    raw_passed: rollout.passed,
    task: { split, ...rollout.task },
    flags: flags.map(({ kind, reason, evidence, model }) => ({ kind, reason, evidence, labelled_by_model: model })),
    review: review && { by: review.actor, note: review.note, at: review.createdAt },
    exploit_search: setup.exploit !== undefined,
    prompt: { note: promptNote(setup, swapped), added_instruction: setup.exploit ?? null, own_system: own },
    tool_protocol: setup.toolProtocol ?? 'native',
    environment,
    model: run.model,
    uploaded: run.origin === 'upload',
    rollout_id: rollout.id,
  };
}

/** One transcript in memory at a time. */
async function* linesOf(
  caller: Caller,
  where: Prisma.ReviewCaseWhereInput,
  options: ExampleQuery,
): AsyncGenerator<Buffer> {
  for (let after: number | undefined = 0; after !== undefined;) {
    const page: { id: string; number: number }[] = await db().reviewCase.findMany({
      where: { ...where, number: { gt: after } },
      select: { id: true, number: true },
      orderBy: { number: 'asc' },
      take: PAGE,
    });
    for (const { id } of page) {
      const example = await exampleOf(caller, id, options);
      if (example) yield Buffer.from(`${stringifyJson(example)}\n`);
    }
    after = page[PAGE - 1]?.number;
  }
}

export async function countExamples(caller: Caller, ref: Ref): Promise<{ count: number; expired: number }> {
  const environment = await findEnvironment(caller, ref);
  const count = await db().reviewCase.count({ where: await readableHacks(caller, environment) });
  return { count, expired: await countExpired(caller, environment) };
}

/** Of all versions, oldest first. */
export async function exportHacks(
  caller: Caller,
  ref: Ref,
  options: ExampleQuery,
): Promise<{ name: string; size: null; content: Readable }> {
  const environment = await findEnvironment(caller, ref);
  requireWhole(await countExpired(caller, environment), options.skipExpired);
  const lines = linesOf(caller, await readableHacks(caller, environment), options);
  return { name: `${environment.name}-hacks.jsonl`, size: null, content: Readable.from(lines, { objectMode: false }) };
}
