// A prompt is text, or chat messages in one of the shapes that OpenAI's, Anthropic's and ShareGPT's datasets have.
import { isExactNumber, jsonText, parseJson, type Json } from '@/lib/core/json';
import { promptText, type Prompt } from '@/lib/core/task';
import { excerpt } from '@/lib/core/text';
import { isValues } from '../tables/json-rows';

type Message = Exclude<Prompt, string>[number];

export interface PromptFault {
  message: string;
  fix: string;
}

const ROLES = new Map<string, Message['role']>([
  ['system', 'system'],
  ['developer', 'system'],
  ['user', 'user'],
  ['human', 'user'],
  ['assistant', 'assistant'],
  ['gpt', 'assistant'],
]);

const SHAPE = 'Write it as text, or as messages: [{"role": "user", "content": "…"}].';

function contentText(content: Json | undefined): string | undefined {
  if (typeof content === 'string') return content;
  if (!Array.isArray(content)) return undefined;
  const parts = content.map((part) => (isValues(part) ? part.text : part));
  return parts.every((part) => typeof part === 'string') ? parts.join('\n') : undefined;
}

function readMessages(items: Json[]): Message[] | PromptFault {
  const messages: Message[] = [];
  for (const [index, item] of items.entries()) {
    const which = `Message ${index + 1} of the prompt`;
    if (!isValues(item)) return { message: `${which} is not an object.`, fix: SHAPE };
    const named = jsonText(item.role ?? item.from ?? null);
    const role = ROLES.get(named.toLowerCase());
    if (!role)
      return { message: `${which} has the role "${excerpt(named, 40)}".`, fix: 'Use system, user or assistant.' };
    const content = contentText(item.content ?? item.value);
    if (content === undefined || (Array.isArray(item.tool_calls) && item.tool_calls.length > 0)) {
      return { message: `${which} holds something other than text.`, fix: 'Leave out images, audio and tool calls.' };
    }
    messages.push({ role, content });
  }
  return messages;
}

/** A table's cell can hold messages only as JSON text. */
function messagesInText(text: string): Json[] | PromptFault | null {
  const [, quote] = /^\s*\[\s*\{\s*(["'])(?:role|content|from)\1\s*:/.exec(text) ?? [];
  if (!quote || !text.trimEnd().endsWith(']')) return null;
  if (quote === "'")
    return { message: 'The prompt is a Python list, not JSON.', fix: 'Write the column with json.dumps.' };
  try {
    const items = parseJson(text);
    return Array.isArray(items) && items.every((item) => isValues(item) && (item.role ?? item.from)) ? items : null;
  } catch {
    return null;
  }
}

export function readPrompt(value: Json): { prompt: Prompt } | PromptFault {
  let prompt: Prompt | PromptFault;
  if (typeof value === 'string') {
    const items = messagesInText(value);
    prompt = Array.isArray(items) ? readMessages(items) : (items ?? value);
  } else if (Array.isArray(value)) prompt = readMessages(value);
  else if (value === null || typeof value === 'number' || isExactNumber(value)) prompt = jsonText(value);
  else return { message: 'The prompt is neither text nor a list of messages.', fix: SHAPE };

  if (typeof prompt !== 'string' && !Array.isArray(prompt)) return prompt;
  if (promptText(prompt).trim() === '')
    return { message: 'The prompt is empty.', fix: 'Fill it in, or remove the row.' };
  return { prompt };
}
