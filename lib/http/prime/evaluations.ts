// `prime eval push`, `list`, `get` and `samples`, and the uploads that verifiers makes itself.
import { z } from 'zod';
import type { Rollout, RunStatus, RunSummary } from '@/lib/core/api/runs';
import { HubError } from '@/lib/core/errors';
import { jsonSchema, nestsWithin } from '@/lib/core/json';
import { parseRef } from '@/lib/core/names';
import { PRIME_PATH } from '@/lib/core/python-names';
import type { Message } from '@/lib/core/transcript';
import { LIMITS } from '@/lib/formats/limits';
import { statedReward } from '@/lib/formats/results/verifiers/results';
import { TOO_DEEP } from '@/lib/formats/tables/json-rows';
import { requireUser } from '@/lib/services/access';
import { findEvaluation, listEvaluations, rolloutIdsOf, type Evaluation } from '@/lib/services/python/evaluations';
import { getRollout } from '@/lib/services/runs/rollouts';
import { abandonUpload, addBatch, amendUpload, closeUpload, openUpload } from '@/lib/services/uploads/batches';
import { jsonResponse } from '../route';
import { bodyOf, maybe, offset, on, pageSize, parseEnvironmentId, queryOf, text, type Call } from './call';

const EVALS = '/api/v1/evaluations';
/** The clients cut their batches at 25. */
const BATCH_MEGABYTES = 32;
const WAITING = 'The package is being prepared. The results are imported when its tasks are known.';

// A paused run waits for its owner, and a client that follows it has to stop and say so.
const RUN_STATUSES: Record<RunStatus, string> = {
  running: 'RUNNING',
  paused: 'FAILED',
  cancelled: 'CANCELLED',
  completed: 'COMPLETED',
};
const UPLOAD_STATUSES: Record<string, string> = { open: 'RUNNING', waiting: 'PENDING', cancelled: 'CANCELLED' };

const stated = z.number().optional().catch(undefined);
/** `prime eval push` takes "avg_" off the names, and verifiers does not. */
const claimSchema = z
  .object({
    reward: stated,
    avg_reward: stated,
    error: stated,
    avg_error: stated,
    metrics: jsonSchema.optional(),
    avg_metrics: jsonSchema.optional(),
  })
  .transform((given) =>
    statedReward({
      avg_reward: given.avg_reward ?? given.reward,
      avg_error: given.avg_error ?? given.error,
      avg_metrics: given.avg_metrics ?? given.metrics,
    }),
  );

const sampleSchema = z
  .record(z.string(), jsonSchema)
  // A trajectory repeats the conversation for each turn, and is not read.
  .transform((sample) => ({ ...sample, trajectory: null }))
  .refine((sample) => nestsWithin(sample, LIMITS.nesting), TOO_DEEP.message);

const createSchema = z.object({
  name: maybe(text),
  environments: z.tuple(
    [z.object({ id: text, version_id: maybe(text) })],
    'An upload is of one environment. Name it with --env.',
  ),
  model_name: z.string('An upload has to name its model.'),
  metadata: z
    .object({ version_info: z.object({ env_version: text }) })
    .optional()
    .catch(undefined),
  metrics: maybe(claimSchema),
  is_public: maybe(z.boolean()),
  team_id: maybe(text),
});

const updateSchema = z.object({
  model_name: maybe(text),
  metrics: maybe(claimSchema),
  status: maybe(z.enum(['FAILED', 'CANCELLED'])),
  error_message: maybe(z.string()),
});

function metricsOf({ meanReward, passRate, standardError, interval, passAtK, rollouts }: RunSummary): object {
  return {
    avg_reward: meanReward,
    pass_rate: passRate,
    standard_error: standardError,
    interval,
    pass_at_k: passAtK,
    rollouts,
  };
}

function describeEvaluation({ origin }: Call, evaluation: Evaluation): object {
  const { id } = evaluation;
  const { owner, name, version } = parseRef(evaluation.run ? evaluation.run.environment : evaluation.upload.target);
  const about = {
    id,
    evaluation_id: id,
    environment_names: [`${owner}/${name}`],
    environment_version: version ?? null,
  };
  if (!evaluation.run) {
    const { upload } = evaluation;
    return {
      ...about,
      name: upload.name,
      model_name: upload.model,
      status: UPLOAD_STATUSES[upload.status] ?? 'FAILED',
      error_message: upload.message,
      message: upload.status === 'waiting' ? WAITING : undefined,
      is_hosted: false,
      is_public: upload.visibility === 'public',
      metadata: {},
      metrics: {},
      created_at: upload.createdAt.toISOString(),
      viewer_url: `${origin}${PRIME_PATH}/dashboard/evaluations/${id}`,
    };
  }
  const { run } = evaluation;
  return {
    ...about,
    name: run.upload?.fileName ?? `${name}--${run.model}`,
    model_name: run.model,
    status: RUN_STATUSES[run.status],
    error_message:
      run.pause && `The run is paused. ${run.pause.message} \`envhub runs resume ${run.id}\` goes on with it.`,
    is_hosted: run.origin !== 'upload',
    is_public: run.visibility === 'public',
    metadata: { num_examples: run.tasks, rollouts_per_example: run.trials, run_id: run.id, origin: run.origin },
    metrics: metricsOf(run),
    warnings: evaluation.warnings,
    avg_score: run.meanReward,
    total_samples: run.rollouts.total,
    created_at: run.createdAt,
    completed_at: run.finishedAt,
    viewer_url: `${origin}/runs/${run.id}`,
  };
}

function chatMessage(message: Message): object {
  const { role, content } = message;
  if (message.role === 'tool') return { role, content, tool_call_id: message.callId };
  if (message.role !== 'assistant') return { role, content };
  return { role, content, reasoning_content: message.reasoning, tool_calls: message.toolCalls };
}

function describeSample({
  id,
  taskId,
  trial,
  task,
  events,
  reward,
  passed,
  grade,
  error,
  stopReason,
  tokens,
  transcriptExpiredAt,
}: Rollout): object {
  const messages = events.flatMap((event) => (event.type === 'message' ? event : []));
  const said = (given: boolean): object[] =>
    messages.flatMap((event) => ((event.given ?? false) === given ? chatMessage(event.message) : []));
  return {
    sample_id: id,
    example_id: /^(0|[1-9]\d{0,14})$/.test(taskId) ? Number(taskId) : taskId,
    rollout_number: trial,
    prompt: said(true),
    completion: said(false),
    answer: task.answer,
    reward,
    correct: passed,
    metrics: Object.fromEntries(grade?.scores.map(({ name, value }) => [name, value]) ?? []),
    error: error && { error: error.kind, message: error.message },
    stop_condition: stopReason,
    token_usage: { input_tokens: tokens.input, output_tokens: tokens.output },
    ...(transcriptExpiredAt && { info: { transcript_expired_at: transcriptExpiredAt } }),
  };
}

async function described(call: Call, id = call.part('id')): Promise<object> {
  return describeEvaluation(call, await findEvaluation(call.caller, id));
}

async function create(call: Call): Promise<object> {
  requireUser(call.caller, 'run');
  const body = await bodyOf(call, createSchema);
  const [{ id, version_id }] = body.environments;
  const { owner, name } = parseEnvironmentId(id);
  const upload = await openUpload(
    call.caller,
    { owner, name, version: version_id ?? body.metadata?.version_info.env_version },
    {
      name: body.name,
      model: body.model_name,
      claimed: body.metrics,
      owner: body.team_id,
      visibility: body.is_public ? 'public' : 'private',
    },
  );
  return described(call, upload.id);
}

async function update(call: Call): Promise<object> {
  const { model_name, metrics, status, error_message } = await bodyOf(call, updateSchema);
  const id = call.part('id');
  await amendUpload(call.caller, id, { model: model_name, claimed: metrics });
  if (status) await abandonUpload(call.caller, id, status === 'FAILED' ? 'failed' : 'cancelled', error_message);
  return described(call);
}

async function addSamples(call: Call): Promise<object> {
  requireUser(call.caller, 'run');
  const { samples } = await bodyOf(call, z.object({ samples: z.array(sampleSchema) }), BATCH_MEGABYTES);
  const lines = samples.map((sample) => `${JSON.stringify(sample)}\n`);
  await addBatch(call.caller, call.part('id'), lines.join(''));
  return { evaluation_id: call.part('id'), samples_pushed: samples.length };
}

async function samples(call: Call): Promise<object> {
  const { page, limit } = queryOf(
    call,
    z.object({ page: z.coerce.number().int().min(1).max(1_000_000).default(1), limit: pageSize }),
  );
  const { run } = await findEvaluation(call.caller, call.part('id'));
  const found: object[] = [];
  for (const id of run ? await rolloutIdsOf(run, (page - 1) * limit, limit) : []) {
    found.push(describeSample(await getRollout(call.caller, id)));
  }
  return { samples: found, total: run?.rollouts.total ?? 0, page, limit };
}

async function list(call: Call): Promise<object> {
  const query = queryOf(
    call,
    z.object({ skip: offset, limit: pageSize, environment_name: text.optional(), team_id: text.optional() }),
  );
  const { skip, limit } = query;
  const found = await listEvaluations(call.caller, {
    owner: query.team_id,
    environment: query.environment_name,
    skip,
    limit,
  });
  return {
    evaluations: found.evaluations.map((one) => describeEvaluation(call, one)),
    total: found.total,
    skip,
    limit,
  };
}

/** The link that the client prints. A browser that is not signed in may be the owner's. */
async function viewer(call: Call): Promise<Response> {
  const { caller, part, url } = call;
  const to = (location: string): Response => new Response(null, { status: 307, headers: { location } });
  try {
    const evaluation = await findEvaluation(caller, part('id'));
    if (evaluation.run) return to(`/runs/${evaluation.run.id}`);
    const { status, message } = evaluation.upload;
    const state =
      message ?? (status === 'waiting' ? WAITING : 'The upload is under way. It becomes a run when it ends.');
    const headers = {
      'content-type': 'text/plain; charset=utf-8',
      'x-content-type-options': 'nosniff',
      'cache-control': 'no-store',
    };
    return new Response(`${state}\n`, { headers: { ...headers, ...(message === null && { refresh: '5' }) } });
  } catch (error) {
    if (!(error instanceof HubError) || error.code !== 'not_found') throw error;
    return to(
      caller.kind === 'user'
        ? `/runs/${encodeURIComponent(part('id'))}`
        : `/signin?callbackUrl=${encodeURIComponent(url.pathname)}`,
    );
  }
}

export const EVALUATION_ROUTES = [
  on(`GET ${EVALS}`, list),
  on(`POST ${EVALS}`, create),
  on(`GET ${EVALS}/:id`, (call) => described(call)),
  on(`PUT ${EVALS}/:id`, update),
  on(`GET ${EVALS}/:id/samples`, samples),
  on(`POST ${EVALS}/:id/samples`, addSamples),
  on(`POST ${EVALS}/:id/finalize`, async (call) => {
    const { metrics } = await bodyOf(call, z.object({ metrics: maybe(claimSchema) }));
    await closeUpload(call.caller, call.part('id'), { claimed: metrics });
    return described(call);
  }),
  on('GET /dashboard/evaluations/:id', viewer),
  // On this very code, verifiers sends its rollouts as samples instead.
  on('* /api/v1/(traces|episodes)(/.*)?', () => {
    const message = 'This hub has no traces service. It takes rollouts as the samples of an evaluation.';
    return jsonResponse({ detail: message, error: { code: 'service_not_enabled', message } }, 403);
  }),
];
