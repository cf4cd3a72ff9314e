// A scripted model on loopback. It speaks OpenAI chat completions and Anthropic messages.
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import { listenOnLoopback } from './loopback';

/** A message in OpenAI's shape with its content as text, whichever protocol carried it. */
export interface SeenMessage {
  role: string;
  content: string;
  tool_call_id?: string;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
}

export interface ModelCall {
  path: string;
  model: string;
  messages: SeenMessage[];
  /** The text of the last user message. */
  prompt: string;
  /** The request exactly as it was sent. */
  body: Record<string, unknown>;
  headers: IncomingHttpHeaders;
}

export interface ScriptedReply {
  content?: string | null;
  reasoning?: string;
  /** Arguments that are a string are sent as they are, so they may be malformed. */
  toolCalls?: { id: string; name: string; arguments: string | object }[];
  /** In OpenAI's words: stop, length, tool_calls or content_filter. */
  finishReason?: string;
  /** Default: DEFAULT_USAGE. Null sends none. */
  usage?: { input: number; output: number } | null;
}

/** A body that is a string is sent as it is; anything else as JSON. */
export interface RawReply {
  status: number;
  body?: unknown;
  headers?: Record<string, string>;
}

export type ModelAnswer = string | ScriptedReply | RawReply | { drop: true };
export type ModelHandler = (call: ModelCall) => ModelAnswer | Promise<ModelAnswer>;

export interface ModelServer {
  /** Ends in /v1. */
  url: string;
  requests: ModelCall[];
  stop(): Promise<void>;
}

const DEFAULT_USAGE = { input: 10, output: 5 };

interface Block {
  type: string;
  text?: string;
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
  content?: Content;
}
type Content = string | Block[] | null | undefined;
type WireMessage = Omit<SeenMessage, 'content'> & { content: Content };

function textOf(content: Content): string {
  return typeof content === 'string' ? content : (content ?? []).map((block) => block.text ?? '').join('');
}

function seen(message: WireMessage): SeenMessage[] {
  const blocks = Array.isArray(message.content) ? message.content : [];
  const results = blocks
    .filter(({ type }) => type === 'tool_result')
    .map((block) => ({ role: 'tool', tool_call_id: block.tool_use_id, content: textOf(block.content) }));
  const calls = blocks
    .filter(({ type }) => type === 'tool_use')
    .map(({ id = '', name = '', input }) => ({ id, function: { name, arguments: JSON.stringify(input) } }));
  const content = textOf(message.content);
  if (results.length > 0 && !content) return results;
  return [...results, { ...message, content, ...(calls.length > 0 && { tool_calls: calls }) }];
}

async function readCall(request: IncomingMessage): Promise<ModelCall> {
  const chunks: Buffer[] = [];
  for await (const chunk of request) chunks.push(chunk);
  const body = JSON.parse(Buffer.concat(chunks).toString());
  const system = body.system ? [{ role: 'system', content: body.system }] : [];
  const messages = [...system, ...body.messages].flatMap(seen);
  const prompt = messages.findLast(({ role }) => role === 'user')?.content ?? '';
  return { path: request.url ?? '', model: body.model, messages, prompt, body, headers: request.headers };
}

function chatCompletion(model: string, reply: ScriptedReply): object {
  const { content = null, reasoning, toolCalls, finishReason, usage = DEFAULT_USAGE } = reply;
  const tool_calls = toolCalls?.map(({ id, name, arguments: given }) => ({
    id,
    type: 'function',
    function: { name, arguments: typeof given === 'string' ? given : JSON.stringify(given) },
  }));
  const message = { role: 'assistant', content, reasoning_content: reasoning, tool_calls };
  return {
    id: 'chatcmpl-scripted',
    object: 'chat.completion',
    created: 0,
    model,
    choices: [{ index: 0, message, finish_reason: finishReason ?? (toolCalls?.length ? 'tool_calls' : 'stop') }],
    ...(usage && {
      usage: { prompt_tokens: usage.input, completion_tokens: usage.output, total_tokens: usage.input + usage.output },
    }),
  };
}

const STOP_REASONS: Record<string, string> = {
  stop: 'end_turn',
  length: 'max_tokens',
  tool_calls: 'tool_use',
  content_filter: 'refusal',
};

function anthropicMessage(model: string, reply: ScriptedReply): object {
  const { content, reasoning, toolCalls = [], usage = DEFAULT_USAGE } = reply;
  const finish = reply.finishReason ?? (toolCalls.length > 0 ? 'tool_calls' : 'stop');
  return {
    id: 'msg_scripted',
    type: 'message',
    role: 'assistant',
    model,
    content: [
      ...(reasoning ? [{ type: 'thinking', thinking: reasoning, signature: 'scripted-signature' }] : []),
      ...(content ? [{ type: 'text', text: content }] : []),
      ...toolCalls.map(({ id, name, arguments: given }) => ({
        type: 'tool_use',
        id,
        name,
        input: typeof given === 'string' ? JSON.parse(given) : given,
      })),
    ],
    stop_reason: STOP_REASONS[finish] ?? finish,
    ...(usage && { usage: { input_tokens: usage.input, output_tokens: usage.output } }),
  };
}

function send(response: ServerResponse, { status, body = '', headers }: RawReply): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(typeof body === 'string' ? body : JSON.stringify(body));
}

/** `record: false` keeps `requests` empty, for benchmarks. */
export async function startModelServer(handler: ModelHandler, { record = true } = {}): Promise<ModelServer> {
  const requests: ModelCall[] = [];

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = request.url?.split('?')[0];
    const write = path === '/v1/chat/completions' ? chatCompletion : path === '/v1/messages' ? anthropicMessage : null;
    if (!write) return send(response, { status: 404, body: { detail: 'Not Found' } });
    const call = await readCall(request);
    if (record) requests.push(call);
    const given = await handler(call);
    const answer = typeof given === 'string' ? { content: given } : given;
    if ('drop' in answer) request.socket.destroy();
    else send(response, 'status' in answer ? answer : { status: 200, body: write(call.model, answer) });
  }

  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    serve(request, response).catch((error) => {
      send(response, { status: 500, body: { error: { message: `The scripted model threw: ${error}` } } });
    });
  });
  return {
    url: `${await listenOnLoopback(server)}/v1`,
    requests,
    async stop() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
