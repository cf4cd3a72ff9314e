// An OpenEnv package's server as a part. Until the first observation a failure is the environment's. After it, nothing
// that the server does is an error, since an action may have caused it.
import { z } from 'zod';
import { stringifyJson, type Json } from '@/lib/core/json';
import { RolloutError } from '@/lib/core/outcome';
import { resetArguments, type OpenenvSpec } from '@/lib/core/parts/openenv';
import { excerpt, storableText } from '@/lib/core/text';
import { textArtifact, type Artifact } from '../../artifacts';
import { redacted } from '../../redact';
import type { OpenPart, PartContext, ToolResult } from '../part';
import { cut, declaredSchema, failedCall, offerTools, type Call } from '../tools/offer';
import { setupError } from '../tools/guest';
import { KEPT } from '../tools/twin';
import { readFrame } from './frames';
import { Launcher } from './launchers';

const SERVER = 'The OpenEnv server';
/** For the launcher to say that the server is late, before it is taken for stuck itself. */
const GRACE_SECONDS = 20;

const openedSchema = z.object({ frame: z.string(), mcp: z.boolean(), tools: z.array(z.unknown()) });
const steppedSchema = z.union([
  z.object({ frame: z.string() }),
  z.object({ late: z.literal(true) }),
  z.object({ gone: z.string().describe('What the server printed.') }),
]);

function fault(message: string): RolloutError {
  return new RolloutError('environment', storableText(`${SERVER} ${excerpt(message, 2000)}`));
}

async function openOn(
  launcher: Launcher,
  spec: OpenenvSpec,
  context: PartContext,
  reset: Record<string, Json>,
): Promise<OpenPart> {
  const { secrets, unkept } = context;
  const request = { op: 'open', reset: stringifyJson(reset) };
  const opened = await launcher.ask(request, openedSchema, spec.setupSeconds);
  if (opened.type === 'threw') throw fault(`did not start. ${opened.message}`);
  if (opened.type !== 'value') throw setupError(SERVER, opened);
  const { mcp, frame, tools } = opened.value;
  const first = readFrame(frame, spec);
  if (first.error) throw fault(`could not reset. ${first.content}`);
  const declared = z.array(declaredSchema).safeParse(tools);
  if (!declared.success) throw fault(`has tools that cannot be offered.\n${z.prettifyError(declared.error)}`);

  let printed = '';
  let lost = false;
  /** The server is still at an action that timed out. */
  let behind = false;

  function lose({ error, content }: ToolResult): ToolResult {
    lost = true;
    return { error, content: `${content} The environment no longer works.`, lost };
  }

  async function run(call: Call, seconds: number): Promise<ToolResult> {
    const action = mcp ? { type: 'call_tool', tool_name: call.name, arguments: call.arguments } : call.arguments;
    const skipped = behind;
    const step = { op: 'step', action: skipped ? null : stringifyJson(action), seconds };
    const reply = await launcher.ask(step, steppedSchema, seconds + GRACE_SECONDS);
    if (reply.type !== 'value') return lose(failedCall(reply));
    if ('gone' in reply.value) {
      printed = reply.value.gone;
      return lose({ error: 'failed', content: 'The server crashed.' });
    }
    behind = 'late' in reply.value;
    if ('late' in reply.value) {
      const { content } = failedCall({ type: 'timeout', seconds });
      return {
        error: 'timeout',
        content: `${content} The action is still under way, and the next call only waits for it.`,
      };
    }
    const result = readFrame(reply.value.frame, spec, mcp);
    return skipped
      ? { ...result, content: `This call was not made. The one that timed out gave:\n${result.content}` }
      : result;
  }

  const log = (): Artifact[] => (printed.trim() ? [textArtifact(KEPT.log, redacted(printed, secrets))] : []);
  const observation = redacted(first.content, secrets);
  const content = cut(observation, observation.length, spec.resultCharacters);
  return {
    tools: offerTools(declared.data, { source: SERVER, resultCharacters: spec.resultCharacters, run }, context),
    // A reward for the reset is none for the agent.
    opening: async () => ({
      messages: observation ? [{ content, from: 'environment' }] : [],
      ...(first.stop && { stop: true }),
    }),
    async leave() {
      const reply = unkept ? null : await launcher.ask({ op: 'log' }, z.string(), GRACE_SECONDS);
      if (reply?.type === 'value') printed = reply.value;
      return log();
    },
    salvage: log,
    close: () => launcher.release({ keep: !lost }),
  };
}

export async function openOpenenv(spec: OpenenvSpec, context: PartContext): Promise<OpenPart> {
  const reset = resetArguments(spec, context.task, context.seed);
  if (typeof reset === 'string') throw new RolloutError('environment', reset);
  for (let fresh = false; ; fresh = true) {
    const launcher = await Launcher.take(context, { fresh });
    try {
      return await openOn(launcher, spec, context, reset);
    } catch (error) {
      await launcher.release({ keep: false });
      context.signal.throwIfAborted();
      // What an earlier agent did to the sandbox must not become this episode's error.
      if (!launcher.reused) throw error;
    }
  }
}
