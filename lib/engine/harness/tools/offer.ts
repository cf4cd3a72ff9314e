// From a tool as its author declares it to the tool that the model sees: hidden arguments are taken out of the schema,
// and a call reaches the author's code only with arguments that fit.
import { z } from 'zod';
import { columnValue, type FromColumn } from '@/lib/core/columns';
import { isJsonObject, jsonSchema, parseJson, stringifyJson, type Json } from '@/lib/core/json';
import { RolloutError } from '@/lib/core/outcome';
import type { Artifact } from '../../artifacts';
import { redacted } from '../../redact';
import type { PartContext, Said, Tool, ToolResult } from '../part';
import type { Failure } from './guest';
import { argumentFault, schemaSchema, type Schema } from './schema';

export const NO_OUTPUT = '[No output.]';
const MAX_TOOLS = 512;
const MAX_NAME_LENGTH = 64;
const MAX_NESTING = 64;
const MAX_ARGUMENT_CHARACTERS = 1_000_000;

export const declaredSchema = z.object({
  name: z.string().min(1),
  description: z.string().default(''),
  parameters: z.looseObject({
    type: z.literal('object', 'The parameters are a JSON Schema of type object.').optional(),
    properties: z.record(z.string(), jsonSchema).default({}),
    required: z.array(z.string()).default([]),
  }),
  /** Its own code checks the arguments, and so its schema may use any keyword. */
  checks: z.boolean().default(false),
});
export type Declared = z.infer<typeof declaredSchema>;

export interface Call {
  /** As its author spells it. */
  name: string;
  arguments: Record<string, Json>;
  /** For each argument that the functions' state fills, its key there. */
  fromState: Record<string, string>;
}

interface Offer {
  /** Whose tools they are, for errors. */
  source: string;
  hidden?: Record<string, FromColumn | { state: string }>;
  only?: readonly string[] | undefined;
  prefix?: string | undefined;
  resultCharacters: number;
  /** `length` is that of the whole result, where `content` is only its start. */
  run(call: Call, seconds: number): Promise<ToolResult & { length?: number }>;
}

/** What a tool's code has beside the tools themselves. */
export interface ToolSource {
  tools: Tool[];
  /** After each call of any tool. */
  after?(): Promise<Pick<ToolResult, 'stop' | 'lost'>>;
  /** What its set-up has to say after the prompt. */
  opening?: Said;
  /** Answers a reply that calls no tool. */
  respond?(reply: string): Promise<Said>;
  /** Ends its program. Gives the state of functions, or null where that cannot be kept. */
  end(): Promise<Record<string, Json> | null>;
  /** Once it has ended: what it leaves besides. */
  left?(): Artifact[];
  /** The end of what its code printed. */
  log(): string;
}

/** What the agent is told. A traceback would show it the source. */
export function failedCall(failure: Failure): ToolResult {
  if (failure.type === 'threw') return { error: 'failed', content: failure.message };
  if (failure.type === 'timeout') {
    return { error: 'timeout', content: `The call timed out after ${Number(failure.seconds.toFixed(1))} s.` };
  }
  return failure.cap
    ? { error: 'cap', content: 'The tool ran out of memory.' }
    : { error: 'failed', content: `The tool crashed with exit code ${failure.code}.` };
}

/** Arguments that the worker itself could not read or write again faithfully. */
function shapeFault(input: unknown, text: string): string | null {
  if (text.length > MAX_ARGUMENT_CHARACTERS) return `they are longer than ${MAX_ARGUMENT_CHARACTERS} characters`;
  let level = [input];
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > MAX_NESTING) return `they nest more than ${MAX_NESTING} levels deep`;
    const containers = level.filter((value) => typeof value === 'object' && value !== null);
    if (containers.some((value) => Object.hasOwn(value, '__proto__'))) return '__proto__ cannot be a key';
    level = containers.flatMap((value): unknown[] => Object.values(value));
  }
  return null;
}

export function cut(content: string, length: number, room: number): string {
  if (length <= room) return content || NO_OUTPUT;
  const kept = content.slice(0, room).replace(/[\uD800-\uDBFF]$/, '');
  return `${kept}\n[… the result is cut here: ${length - kept.length} more characters are left out …]`;
}

function offerTool(tool: Declared, offer: Offer, { task, secrets }: PartContext): Tool {
  const fault = (message: string): RolloutError => new RolloutError('environment', `${offer.source}: ${message}`);
  const name = `${offer.prefix ?? ''}${tool.name}`.replace(/[^\w-]/g, '_');
  if (name.length > MAX_NAME_LENGTH) throw fault(`The name ${name} is longer than ${MAX_NAME_LENGTH} characters.`);

  const hidden = Object.entries(offer.hidden ?? {}).filter(([key]) => Object.hasOwn(tool.parameters.properties, key));
  const filled: Call['arguments'] = {};
  const fromState: Call['fromState'] = {};
  for (const [key, source] of hidden) {
    if ('state' in source) fromState[key] = source.state;
    else filled[key] = columnValue(task, source.column) ?? null;
  }
  const seatKeys = hidden.flatMap(([key, source]) => ('column' in source && source.column === 'seat' ? key : []));
  const isHidden = (key: string): boolean => hidden.some(([other]) => other === key);
  const { $schema, ...declared } = tool.parameters;
  const parameters = {
    ...(!tool.checks && { additionalProperties: false }),
    ...declared,
    type: 'object',
    properties: Object.fromEntries(Object.entries(declared.properties).filter(([key]) => !isHidden(key))),
    required: declared.required.filter((key) => !isHidden(key)),
  };
  const read = schemaSchema.safeParse(tool.checks ? {} : parameters);
  if (!read.success) throw fault(`The parameters of ${tool.name} cannot be checked.\n${z.prettifyError(read.error)}`);
  const schema: Schema = read.data;
  const refuse = (reason: string): ToolResult => ({
    error: 'bad_call',
    content: `Bad arguments for ${name}: ${reason}.`,
  });

  return {
    name,
    description: tool.description,
    // Providers' clients write it with JSON.stringify.
    parameters: z.record(z.string(), z.unknown()).parse(JSON.parse(stringifyJson(parameters))),
    async call(input, seconds, text, seat) {
      const unreadable = shapeFault(input, text);
      if (unreadable) return refuse(unreadable);
      const given = parseJson(text.trim() || '{}');
      if (!isJsonObject(given)) return refuse('they must be an object');
      // In the same words as for any unknown argument, so that a hidden one cannot be found by trying.
      const claimed = Object.keys(given).find(isHidden);
      const wrong = argumentFault(given, schema) ?? (claimed ? `${claimed} is not allowed` : null);
      if (wrong) return refuse(wrong);
      const own = Object.fromEntries(seat === undefined ? [] : seatKeys.map((key) => [key, seat]));
      const { length, ...result } = await offer.run(
        { name: tool.name, arguments: { ...given, ...filled, ...own }, fromState },
        seconds,
      );
      // Before the cut, which could leave half of a secret.
      const content = redacted(result.content, secrets);
      if (!content && result.images) return result;
      return { ...result, content: cut(content, length ?? content.length, offer.resultCharacters) };
    },
  };
}

/** Throws an environment error for a declaration that cannot be offered as the manifest asks. */
export function offerTools(declared: readonly Declared[], offer: Offer, context: PartContext): Tool[] {
  const fault = (message: string): RolloutError => new RolloutError('environment', `${offer.source}: ${message}`);
  const absent = offer.only?.find((name) => !declared.some((tool) => tool.name === name));
  if (absent) throw fault(`"only" names ${absent}, which is not one of its tools.`);
  const chosen = declared.filter(({ name }) => offer.only?.includes(name) ?? true);
  if (chosen.length > MAX_TOOLS) throw fault(`It has more than ${MAX_TOOLS} tools. Choose some with "only".`);
  // A misspelt name would leave the real argument open to the model.
  const unused = Object.keys(offer.hidden ?? {}).find(
    (key) => !chosen.some(({ parameters }) => Object.hasOwn(parameters.properties, key)),
  );
  if (unused) throw fault(`"hidden" names ${unused}, which none of its tools takes.`);
  return chosen.map((tool) => offerTool(tool, offer, context));
}
