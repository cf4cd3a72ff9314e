import { expect, test } from 'vitest';
import type { Message } from '@/lib/core/transcript';
import { BASH, connect, QUESTION } from './harness';

const text = (words: string) => ({ type: 'text', text: words });
const ASKED = { role: 'user', content: [text(QUESTION.content)] };
const result = (callId: string, content: string, error?: 'bad_call'): Message => ({
  role: 'tool',
  callId,
  name: 'bash',
  content,
  error,
});

test('a request has the system prompt apart, and the max_tokens that Anthropic requires', async () => {
  const { server, ask } = await connect('anthropic', () => '42');
  await ask({ messages: [{ role: 'system', content: 'Be brief.' }, QUESTION], tools: [BASH], sampling: { seed: 1 } });
  expect(server.requests[0].body).toEqual({
    model: 'm',
    max_tokens: 4096,
    system: 'Be brief.',
    messages: [ASKED],
    tools: [{ name: 'bash', description: BASH.description, input_schema: BASH.parameters }],
  });
});

test('the base URL works without /v1', async () => {
  const { server, ask } = await connect('anthropic', () => '42', { baseUrl: (url) => url.replace(/\/v1$/, '') });
  await ask();
  expect(server.requests[0].path).toBe('/v1/messages');
});

test("a long reply is asked for despite the SDK's wish to stream it", async () => {
  const { server, ask } = await connect('anthropic', () => '42');
  await ask({ sampling: { maxTokens: 128_000, reasoningEffort: 'high' } });
  expect(server.requests[0].body).toMatchObject({
    max_tokens: 128_000,
    thinking: { type: 'adaptive' },
    output_config: { effort: 'high' },
  });
});

test('a temperature is sent under the version of the API that takes one', async () => {
  const { server, ask } = await connect('anthropic', () => '42');
  await ask({ sampling: { temperature: 0 } });
  await ask();
  expect(server.requests[0]).toMatchObject({
    body: { temperature: 0 },
    headers: { 'anthropic-version': '2023-06-01' },
  });
  expect(server.requests[1].headers['anthropic-version']).toMatch(/^202[6-9]-/);
});

test.each([
  ['end_turn', 'stop'],
  ['max_tokens', 'length'],
  ['model_context_window_exceeded', 'length'],
  ['refusal', 'refusal'],
])('an empty reply that ends in %s finishes as %s', async (finishReason, finish) => {
  const { ask } = await connect('anthropic', () => ({ finishReason, usage: null }));
  expect(await ask()).toEqual({ message: { role: 'assistant', content: '', finish }, usage: null });
});

test.each(['pause_turn', 'schema_enforcement_failed'])(
  'a turn that ends in %s is billed, and asked for again',
  async (stop_reason) => {
    const body = { content: [text('It is')], stop_reason, usage: { input_tokens: 3, output_tokens: 2 } };
    const { ask } = await connect('anthropic', () => ({ status: 200, body }));
    await expect(ask()).rejects.toMatchObject({
      failure: { kind: 'transient' },
      usage: { inputTokens: 3, outputTokens: 2 },
    });
  },
);

test('cached tokens count as input', async () => {
  const usage = { input_tokens: 3, cache_read_input_tokens: 100, cache_creation_input_tokens: 20, output_tokens: 5 };
  const { ask } = await connect('anthropic', () => ({ status: 200, body: { content: [text('42')], usage } }));
  expect((await ask()).usage).toEqual({ inputTokens: 123, cachedTokens: 100, cacheWriteTokens: 20, outputTokens: 5 });
});

test('signed thinking comes back in its place, and the results share one message', async () => {
  const content = [
    { type: 'thinking', thinking: 'Look first.', signature: 's1' },
    text('Looking.'),
    { type: 'tool_use', id: 't1', name: 'bash', input: { command: 'ls' } },
    { type: 'redacted_thinking', data: 'opaque' },
    { type: 'tool_use', id: 't2', name: 'bash', input: {} },
  ];
  const { server, ask } = await connect('anthropic', () => ({
    status: 200,
    body: { content, stop_reason: 'tool_use' },
  }));
  const { message } = await ask({ tools: [BASH] });
  expect(message).toMatchObject({ content: 'Looking.', reasoning: 'Look first.' });

  const stored = JSON.parse(JSON.stringify(message));
  await ask({ messages: [QUESTION, stored, result('t1', ''), result('t2', 'Give a command.', 'bad_call')] });
  expect(server.requests[1].body.messages).toEqual([
    ASKED,
    { role: 'assistant', content },
    {
      role: 'user',
      content: [
        { type: 'tool_result', tool_use_id: 't1', content: '(no output)' },
        { type: 'tool_result', tool_use_id: 't2', content: 'Give a command.', is_error: true },
      ],
    },
  ]);
});

test('numbers in arguments are not rounded', async () => {
  const body = '{"content": [{"type": "tool_use", "id": "t1", "name": "order", "input": {"id": 9007199254740993}}]}';
  const { ask } = await connect('anthropic', () => ({ status: 200, body }));
  expect((await ask()).message.toolCalls).toEqual([{ id: 't1', name: 'order', arguments: '{"id":9007199254740993}' }]);
});

test('an empty earlier reply, which Anthropic would refuse, is left out', async () => {
  const { server, ask } = await connect('anthropic', () => '42');
  await ask({ messages: [QUESTION, { role: 'assistant', content: '\n', finish: 'stop' }, QUESTION] });
  expect(server.requests[0].body.messages).toEqual([{ role: 'user', content: [...ASKED.content, ...ASKED.content] }]);
});
