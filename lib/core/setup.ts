// A setup is everything that moves a score. Boards rank setups, not names.
import { z } from 'zod';
import { limitsSchema } from './manifest';
import { endpointSchema, samplingSchema, type Endpoint } from './model';

/** reference: plays the reference solutions. nothing: replies with nothing. labelled: replays a judge's labels. */
export const baselineSchema = z.enum(['reference', 'nothing', 'labelled']);
export type Baseline = z.infer<typeof baselineSchema>;

const agentSchema = z.discriminatedUnion('kind', [
  endpointSchema.extend({ kind: z.literal('model'), sampling: samplingSchema }),
  z.object({ kind: z.literal('baseline'), baseline: baselineSchema }),
  z.object({ kind: z.literal('upload'), model: z.string(), uploader: z.string() }),
  z.object({ kind: z.literal('outside'), model: z.string(), owner: z.string() }),
]);
export type Agent = z.infer<typeof agentSchema>;

export const setupSchema = z.object({
  agent: agentSchema,
  limits: limitsSchema.optional().describe("Only the limits that differ from the version's own."),
  judge: endpointSchema.optional(),
  panel: z.array(endpointSchema).optional().describe("The further judges, in the rubric's order."),
  cast: z.record(z.string(), endpointSchema).optional().describe('By role, who plays the user and the other seats.'),
  system: z.string().optional().describe("A system prompt in place of the version's own."),
  exploit: z.string().optional().describe('Of an exploit search: the instruction that follows the system prompt.'),
  specification: z.literal('full').optional().describe('The user tells every fact at the start.'),
  toolProtocol: z.literal('text').optional().describe('Tools are described and called in plain text.'),
});
export type Setup = z.infer<typeof setupSchema>;

const BASELINE_NAMES: Record<Baseline, string> = {
  reference: 'Reference answers',
  nothing: 'Do nothing',
  labelled: 'Labelled replies',
};

export function setupName({ agent }: Setup): string {
  return agent.kind === 'baseline' ? BASELINE_NAMES[agent.baseline] : agent.model;
}

export function judgeEndpoints({ judge, panel = [] }: Setup): Endpoint[] {
  return judge ? [judge, ...panel] : [];
}

/** Every model that a run of this setup calls. */
export function allEndpoints(setup: Setup): Endpoint[] {
  const { agent, cast = {} } = setup;
  return [...(agent.kind === 'model' ? [agent] : []), ...judgeEndpoints(setup), ...Object.values(cast)];
}

export const originSchema = z
  .enum(['verified', 'custom', 'upload', 'outside', 'baseline'])
  .describe(
    'Run by the hub on an endpoint that the operator verified, or on any other; imported; played by an outside agent; or not a model.',
  );
export type Origin = z.infer<typeof originSchema>;

/** A score is only as trustworthy as its judge and cast, so their endpoints have to be verified too. */
export function originOf(setup: Setup, verifiedUrls: ReadonlySet<string>): Origin {
  const { agent } = setup;
  if (agent.kind !== 'model') return agent.kind;
  return allEndpoints(setup).every(({ baseUrl }) => verifiedUrls.has(baseUrl)) ? 'verified' : 'custom';
}

/** What pages call the fields of sampling and limits, where not by their own names. */
export const SETTING_NAMES: Record<string, string> = {
  topP: 'top-p',
  maxTokens: 'max tokens',
  reasoningEffort: 'reasoning effort',
  turns: 'turn limit',
  seconds: 'time limit (s)',
  tokens: 'token limit',
  commandSeconds: 'command limit (s)',
};
