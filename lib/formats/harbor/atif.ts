// A transcript as an ATIF trajectory. ATIF has no field for a grade, so that goes under `extra`.
import { isJsonObject, tryExactJson } from '@/lib/core/json';
import type { Grade } from '@/lib/core/outcome';
import { withPicturesNamed } from '@/lib/core/picture';
import { promptText, type Task } from '@/lib/core/task';
import { stopReasonOf, type ToolCall, type TranscriptEvent } from '@/lib/core/transcript';

export interface Exported {
  id: string;
  model: string;
  environment: string;
  task: Task;
  trial: number;
  events: readonly TranscriptEvent[];
  grade: Grade | null;
}

interface Metrics {
  prompt_tokens?: number | undefined;
  completion_tokens?: number | undefined;
  cached_tokens?: number | undefined;
  cost_usd?: number | undefined;
}

interface Step {
  source: 'system' | 'user' | 'agent';
  message: string;
  reasoning_content?: string | undefined;
  tool_calls?: ReturnType<typeof callOf>[] | undefined;
  observation?: { results: object[] };
  metrics?: Metrics | undefined;
  is_copied_context?: true | undefined;
  extra?: object | undefined;
}

/** ATIF's arguments are an object, which a model's need not be. */
function callOf({ id, name, arguments: text }: ToolCall) {
  const parsed = tryExactJson(text.trim() || '{}');
  const value = isJsonObject(parsed) ? parsed : undefined;
  return {
    tool_call_id: id,
    function_name: name,
    arguments: value ?? {},
    extra: value ? undefined : { raw_arguments: text },
  };
}

function stepsOf(events: readonly TranscriptEvent[]): Step[] {
  const steps: Step[] = [];
  let metrics: Metrics | undefined;
  for (const event of events) {
    if (event.type === 'call' && event.role === 'agent') {
      const { usage, costUsd } = event;
      metrics = {
        prompt_tokens: usage?.inputTokens,
        completion_tokens: usage?.outputTokens,
        cached_tokens: usage?.cachedTokens,
        cost_usd: costUsd ?? undefined,
      };
    }
    if (event.type !== 'message') continue;
    const { message, given } = event;
    if (message.role === 'assistant') {
      const { content, reasoning, toolCalls, finish } = message;
      const extra = finish === 'stop' ? undefined : { finish };
      steps.push({
        source: 'agent',
        message: content,
        reasoning_content: reasoning,
        tool_calls: toolCalls?.map(callOf),
        metrics,
        is_copied_context: given,
        extra,
      });
      metrics = undefined;
    } else if (message.role === 'tool') {
      const step =
        steps.findLast(({ source }) => source === 'agent') ?? steps[steps.push({ source: 'system', message: '' }) - 1];
      const asked = step?.tool_calls?.some((call) => call.tool_call_id === message.callId);
      const result = {
        source_call_id: asked ? message.callId : undefined,
        content: withPicturesNamed(message),
        extra: message.error && { error: message.error },
      };
      if (step) (step.observation ??= { results: [] }).results.push(result);
    } else {
      const from = message.role === 'user' ? message.from : undefined;
      steps.push({ source: message.role, message: withPicturesNamed(message), extra: from ? { from } : undefined });
    }
  }
  return steps;
}

export function atifTrajectory({ id, model, environment, task, trial, events, grade }: Exported): object {
  const told = stepsOf(events);
  // ATIF needs one step at least.
  const steps: Step[] = told.length > 0 ? told : [{ source: 'user', message: promptText(task.prompt) }];
  const metered = steps.flatMap(({ metrics }) => metrics ?? []);
  /** Left out unless every call reported it. */
  const total = (field: keyof Metrics): number | undefined =>
    metered.length > 0 && metered.every((each) => each[field] !== undefined)
      ? metered.reduce((sum, each) => sum + (each[field] ?? 0), 0)
      : undefined;
  return {
    schema_version: 'ATIF-v1.8',
    session_id: id,
    agent: { name: 'envhub', version: '1', model_name: model },
    steps: steps.map((step, index) => ({ step_id: index + 1, ...step })),
    notes: told.length > 0 ? undefined : 'The rollout has no transcript. This is only its task.',
    final_metrics: {
      total_prompt_tokens: total('prompt_tokens'),
      total_completion_tokens: total('completion_tokens'),
      total_cached_tokens: total('cached_tokens'),
      total_cost_usd: total('cost_usd'),
      total_steps: steps.length,
    },
    extra: {
      environment,
      task: task.id,
      trial,
      stop_reason: stopReasonOf(events),
      reward: grade?.reward ?? null,
      passed: grade?.passed ?? null,
    },
  };
}
