// Takes a growth's variants through the gates, the cheapest first. Each step is saved under the lease.
import type { Attempt, Gate, Variant } from '@/lib/core/api/growths';
import type { Definition } from '@/lib/core/definition';
import { jsonText, stringifyJson } from '@/lib/core/json';
import { RolloutError } from '@/lib/core/outcome';
import type { SandboxDriver } from '@/lib/core/sandbox';
import { promptPictures, type Task } from '@/lib/core/task';
import { excerpt, storableText } from '@/lib/core/text';
import { messagesOf } from '@/lib/core/transcript';
import { driverOf } from '@/lib/engine/drivers/agent';
import { DuplicateFinder, GROWN_PREFIX } from '@/lib/engine/grow/duplicates';
import { agreementFault, auditFault, bandFault } from '@/lib/engine/grow/gates';
import { propose, type Values } from '@/lib/engine/grow/propose';
import { memoryJournal } from '@/lib/engine/journal';
import { modelsAsJudge, shortened } from '@/lib/engine/judge/ask';
import type { Players } from '@/lib/engine/players';
import { redacted } from '@/lib/engine/redact';
import { playRollout } from '@/lib/engine/rollout';
import type { Columns } from '@/lib/formats/dataset/columns';
import { db, type Prisma, type Row } from '@/lib/infra/db';
import { tasksOf } from '../audits/attempt';
import { hacksOf } from '../hacks/controls';
import { storedTask } from '../registry/definition';
import { pickSplit, type ResolvedVersion } from '../registry/resolve';
import { readTasks } from '../registry/tasks';
import { BUDGETED_MAX_TOKENS } from '../runs/prepare';
import { eachToItsEnd } from '../work/paid-calls';
import { columnsOf, FAMILY_COLUMN, rowOf, taskOf } from './dataset';
import { modelsOf, type GrowthModels } from './models';
import { planSchema, stillHeld, variantsOf, type Plan } from './rows';

const AT_ONCE = 8;
const WORDING_SAMPLE = 200;
const REPLY_CHARACTERS = 1000;

interface Context {
  version: ResolvedVersion;
  definition: Definition;
  sandboxes: SandboxDriver;
  secrets: Record<string, string>;
  signal: AbortSignal;
}

export class LeaseLost extends Error {}

export class Grower {
  private readonly plan: Plan;
  private readonly models: GrowthModels;

  constructor(
    private readonly growth: Row.Growth,
    private readonly context: Context,
  ) {
    this.plan = planSchema.parse(growth.plan);
    this.models = modelsOf(growth, this.plan, context.signal);
  }

  async grow(): Promise<void> {
    const columns = await columnsOf(this.context.version, this.growth.split);
    await this.each(['proposal'], (variant, all) => this.propose(variant, all, columns));
    await this.findDuplicates();
    await this.each(['audit', 'agreement', 'band'], (variant) => this.test(variant));
  }

  private async each(gates: Gate[], work: (variant: Variant, all: Variant[]) => Promise<void>): Promise<void> {
    const all = await variantsOf(this.growth.id);
    const left = all.filter(({ status, gate }) => status === 'pending' && gate && gates.includes(gate));
    await eachToItsEnd(left, AT_ONCE, (variant) => work(variant, all));
  }

  private save({ number }: Variant, data: Prisma.VariantUpdateManyMutationInput): Promise<void> {
    return db().$transaction(async (tx) => {
      const { count } = await tx.growth.updateMany({ where: stillHeld(this.growth), data: { losses: 0 } });
      if (count === 0) throw new LeaseLost();
      await tx.variant.updateMany({ where: { growthId: this.growth.id, number }, data });
    });
  }

  private reject(variant: Variant, reason: string): Promise<void> {
    const shown = excerpt(redacted(reason, this.context.secrets), 2000);
    return this.save(variant, { status: 'rejected', reason: storableText(shown) });
  }

  private async parentOf({ parent }: Variant): Promise<{ task: Task; family: string }> {
    const { versionId, split } = this.growth;
    const { key, group, task } = await db().versionTask.findUniqueOrThrow({
      where: { versionId_split_key: { versionId, split, key: parent.id } },
      include: { task: { select: { data: true } } },
    });
    return { task: storedTask(key, task.data), family: group ?? key };
  }

  private async propose(variant: Variant, all: Variant[], columns: Columns): Promise<void> {
    const { number, direction } = variant;
    const { definition } = this.context;
    const { band, proposer } = this.plan;
    const { task: parent, family } = await this.parentOf(variant);
    if (promptPictures(parent.prompt).length > 0)
      return this.reject(variant, 'Its parent holds an image, and a model can only write a row.');
    const original = rowOf(parent, columns);
    const kept: Values = {
      [columns.id ?? 'id']:
        `${parent.id.slice(0, 60).toWellFormed()}-${direction}-${this.growth.id.slice(-5)}-${number}`,
      ...(columns.group !== undefined && { [columns.group]: original[columns.group] ?? null }),
    };
    const open = Object.entries(original).filter(
      ([name]) => !Object.hasOwn(kept, name) && !name.startsWith(GROWN_PREFIX),
    );
    const proposal = await propose(await this.models.proposer(), {
      manifest: definition.manifest,
      row: Object.fromEntries(open),
      harder: direction === 'harder',
      rate: variant.parent.rate,
      aim: (band.low + band.high) / 2,
      take: all.filter((other) => other.parent.id === parent.id && other.number <= number).length,
    });
    if ('fault' in proposal) return this.reject(variant, proposal.fault);
    const marks = {
      grown_origin: 'model-generated',
      grown_by: proposer.model,
      grown_from: parent.id,
      grown_from_split: this.growth.split,
      grown_direction: direction,
      [FAMILY_COLUMN]: family,
    };
    const task = await taskOf({ ...proposal.row, ...kept, ...marks }, columns, definition);
    if (typeof task === 'string') return this.reject(variant, task);
    if (jsonText(task.answer).trim() === '' && jsonText(parent.answer).trim() !== '')
      return this.reject(variant, 'It has no answer.');
    await this.save(variant, { task: stringifyJson(task), gate: 'duplicate' });
  }

  private async findDuplicates(): Promise<void> {
    const { version, signal } = this.context;
    const all = await variantsOf(this.growth.id);
    const waiting = all.filter(({ status, gate }) => status === 'pending' && gate === 'duplicate');
    if (waiting.length === 0) return;
    const sample = await readTasks(
      { version, split: pickSplit(version, this.growth.split) },
      { limit: WORDING_SAMPLE },
    );
    const finder = new DuplicateFinder(version.manifest, sample.tasks);
    for (const { number, task } of all) if (task) finder.add(number, task);
    for await (const { split, task } of tasksOf(version, signal))
      finder.compare(task, `the task "${excerpt(task.id, 80)}" of the split "${split}"`);
    for (const { number, task } of all)
      if (task && !finder.found.has(number)) finder.compare(task, `variant ${number}`, number);
    for (const variant of waiting) {
      const repeated = finder.found.get(variant.number);
      await (repeated ? this.reject(variant, repeated) : this.save(variant, { gate: 'audit' }));
    }
  }

  /** An ordinary episode, whose agent and harness are given the task without its answer. */
  private async play(players: Players, task: Task, trial: number): Promise<{ attempt: Attempt; cut: boolean }> {
    const { definition, signal, secrets } = this.context;
    const { count } = await db().growth.updateMany({
      where: stillHeld(this.growth),
      data: { begun: { increment: 1 } },
    });
    if (count === 0) throw new LeaseLost();
    const journal = memoryJournal();
    const { agent, ...others } = players.seat(journal, signal);
    const options = { ...this.context, ...others, harness: players.harness, journal };
    const { events, grade } = await playRollout(task, driverOf(agent, definition, task, trial), options);
    const replies = messagesOf(events).filter((message) => message.role === 'assistant');
    const extracted = grade.scores.find((score) => score.extracted !== null)?.extracted ?? null;
    const reply = shortened(redacted(replies.at(-1)?.content ?? '', secrets), REPLY_CHARACTERS);
    return {
      attempt: { passed: grade.passed, reward: grade.reward, extracted: extracted && excerpt(extracted, 200), reply },
      cut: replies.some(({ finish }) => finish === 'length'),
    };
  }

  private async faultOf(variant: Variant, task: Task): Promise<string | null> {
    const { plan, models, context } = this;
    const { attempts, trials } = variant;
    if (variant.gate === 'audit') {
      const players = await models.checker();
      const fault = await auditFault(
        { split: this.growth.split, task, parent: (await this.parentOf(variant)).task },
        {
          ...context,
          judge: (journal) => players.seat(journal, context.signal).judge ?? modelsAsJudge(new Map()),
          hacks: await hacksOf(context.version.environment.id),
          concurrency: 1,
        },
      );
      if (fault) return fault;
      await this.save(variant, { gate: 'agreement' });
    }
    if (variant.gate !== 'band') {
      while (attempts.length < plan.attempts && !agreementFault(attempts, plan)) {
        attempts.push((await this.play(await models.checker(), task, attempts.length + 1)).attempt);
        await this.save(variant, { attempts: JSON.stringify(attempts) });
      }
      const fault = agreementFault(attempts, plan);
      if (fault) return fault;
      await this.save(variant, { gate: 'band' });
    }
    while (trials.length < plan.trials) {
      const { attempt, cut } = await this.play(await models.setup(), task, trials.length + 1);
      if (cut && models.capped)
        return `A reply was cut at the ${BUDGETED_MAX_TOKENS} tokens that a budget allows, so the setup's own rate is unknown.`;
      trials.push(attempt);
      await this.save(variant, { trials: JSON.stringify(trials) });
    }
    return bandFault(trials, plan.band);
  }

  private async test(variant: Variant): Promise<void> {
    if (!variant.task) throw new Error(`Variant ${variant.number} is past its proposal, and has no task.`);
    const fault = await this.faultOf(variant, variant.task).catch((error: unknown) => {
      if (error instanceof RolloutError && error.kind === 'environment')
        return `The environment failed on it. ${error.message}`;
      throw error;
    });
    await (fault ? this.reject(variant, fault) : this.save(variant, { status: 'passed' }));
  }
}
