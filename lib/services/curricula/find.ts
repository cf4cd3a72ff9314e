// A job is never more visible than any of its environments. Whatever reads a job starts here.
import type { listTrainingJobs, TrainingJob } from '@/lib/core/api/training-jobs';
import type { QueryOf, ReplyOf } from '@/lib/core/api/operation';
import type { Caller } from '@/lib/core/caller';
import { curriculumSchema, ladderSchema } from '@/lib/core/curriculum';
import { HubError } from '@/lib/core/errors';
import { formatRef, parseRef } from '@/lib/core/names';
import { excerpt } from '@/lib/core/text';
import { db, type Db, type Prisma, type Row } from '@/lib/infra/db';
import { maintains, readableNamespaces, requireMaintainer, requireUser, visibleEnvironments } from '../access';
import { offsetOf } from '../paging';
import { findEnvironment, findVersion, WITH_OWNER } from '../registry/resolve';

const RELATIONS = {
  owner: { select: { name: true } },
  sources: {
    orderBy: { number: 'asc' },
    include: { version: { select: { version: true, splits: true, environment: { include: WITH_OWNER } } } },
  },
} as const;

export type FoundJob = Prisma.TrainingJobGetPayload<{ include: typeof RELATIONS }>;
export type FoundSource = FoundJob['sources'][number];

function visibleJobs(caller: Caller): Prisma.TrainingJobWhereInput {
  const readable = readableNamespaces(caller);
  if (readable === 'all') return {};
  return {
    OR: [{ visibility: 'public' }, { ownerId: { in: readable } }],
    sources: { every: { version: { environment: visibleEnvironments(caller) } } },
  };
}

function noSuchJob(id: string): HubError {
  return new HubError('not_found', `There is no training job ${id}. Check the id, and sign in if it is private.`);
}

export async function findJob(caller: Caller, asked: string): Promise<FoundJob> {
  const id = excerpt(asked, 80);
  const job = await db().trainingJob.findFirst({ where: { id, ...visibleJobs(caller) }, include: RELATIONS });
  if (job) return job;
  throw noSuchJob(id);
}

export async function findOwnJob(caller: Caller, id: string): Promise<FoundJob> {
  requireUser(caller, 'run');
  const job = await findJob(caller, id);
  requireMaintainer(caller, job.ownerId, 'run');
  return job;
}

/** Waits for the job's other writers, and gives what they may have changed. Nothing after it may use another connection. */
export async function lockJob(tx: Db, id: string): Promise<{ step: number; sources: Row.TrainingSource[] }> {
  const [job] = await tx.$queryRaw<{ step: number }[]>`SELECT step FROM "TrainingJob" WHERE id = ${id} FOR UPDATE`;
  if (!job) throw noSuchJob(id);
  return { ...job, sources: await tx.trainingSource.findMany({ where: { jobId: id }, orderBy: { number: 'asc' } }) };
}

export function refOf({ version: { version, environment } }: FoundSource): string {
  return formatRef({ owner: environment.namespace.name, name: environment.name, version });
}

function describeJob(caller: Caller, job: FoundJob): TrainingJob {
  const { id, name, visibility, step } = job;
  const sources = job.sources.map((source) => {
    const { split, heldOut, weight, pass, overlap, served, reported, useful } = source;
    const ladder = ladderSchema.nullable().parse(source.ladder);
    const levels = ladder && { lowest: ladder.lowest, highest: ladder.highest, level: ladder.level };
    return { environment: refOf(source), split, heldOut, weight, pass, levels, overlap, served, reported, useful };
  });
  return {
    id,
    name,
    owner: job.owner.name,
    visibility,
    settings: curriculumSchema.parse(job.settings),
    step,
    sources,
    manageable: maintains(caller, job.ownerId),
    createdAt: job.createdAt.toISOString(),
    updatedAt: job.updatedAt.toISOString(),
  };
}

export async function readJob(caller: Caller, id: string): Promise<TrainingJob> {
  return describeJob(caller, await findJob(caller, id));
}

async function ofEnvironment(caller: Caller, text: string): Promise<Prisma.TrainingJobWhereInput> {
  const ref = parseRef(text);
  const environment = await findEnvironment(caller, ref);
  const id = ref.version ? (await findVersion(environment, ref.version)).id : undefined;
  return { sources: { some: { version: { id, environmentId: environment.id } } } };
}

export async function listJobs(
  caller: Caller,
  { environment, owner, cursor, limit }: QueryOf<typeof listTrainingJobs>,
): Promise<ReplyOf<typeof listTrainingJobs>> {
  const skip = offsetOf(cursor);
  const rows = await db().trainingJob.findMany({
    where: {
      AND: [
        visibleJobs(caller),
        owner ? { owner: { name: owner } } : {},
        environment ? await ofEnvironment(caller, environment) : {},
      ],
    },
    include: RELATIONS,
    orderBy: [{ createdAt: 'desc' }, { id: 'desc' }],
    skip,
    take: limit + 1,
  });
  return {
    jobs: rows.slice(0, limit).map((job) => describeJob(caller, job)),
    nextCursor: rows.length > limit ? String(skip + limit) : null,
  };
}
