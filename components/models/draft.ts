// What the model form holds while it is being filled in, and the requests that it comes to.
import type { Connection, NewModel, SavedModel } from '@/lib/core/api/models';
import { HubError } from '@/lib/core/errors';
import type { Price, Provider, RateLimit } from '@/lib/core/model';
import { hostedPresetAt, PRESETS, type Preset } from '@/lib/core/presets';

function compatible(provider: Provider, name: string): Preset {
  return { id: `${provider}-compatible`, name, provider, baseUrl: '', hosted: false, modelHint: '' };
}

const ANY_OPENAI = compatible('openai', 'Other, OpenAI-compatible');

export const CHOICES: readonly Preset[] = [
  ...PRESETS,
  ANY_OPENAI,
  compatible('anthropic', 'Other, Anthropic-compatible'),
];

export interface Draft {
  choice: string;
  baseUrl: string;
  model: string;
  apiKey: string;
  removeKey: boolean;
  label: string;
  input: string;
  output: string;
  cachedInput: string;
  cacheWrite: string;
  requestsPerMinute: string;
  tokensPerMinute: string;
}

export function choiceOf({ choice }: Pick<Draft, 'choice'>): Preset {
  return CHOICES.find(({ id }) => id === choice) ?? ANY_OPENAI;
}

function choiceFor({ baseUrl, provider }: SavedModel): Preset {
  const hosted = hostedPresetAt(baseUrl);
  return hosted?.provider === provider ? hosted : choiceOf({ choice: `${provider}-compatible` });
}

export function draftOf(saved: SavedModel | undefined): Draft {
  const choice = saved ? choiceFor(saved) : choiceOf({ choice: 'openai' });
  return {
    choice: choice.id,
    baseUrl: saved?.baseUrl ?? choice.baseUrl,
    model: saved?.model ?? '',
    apiKey: '',
    removeKey: false,
    label: saved && saved.label !== saved.model ? saved.label : '',
    input: String(saved?.price?.input ?? ''),
    output: String(saved?.price?.output ?? ''),
    cachedInput: String(saved?.price?.cachedInput ?? ''),
    cacheWrite: String(saved?.price?.cacheWrite ?? ''),
    requestsPerMinute: String(saved?.rateLimit?.requestsPerMinute ?? ''),
    tokensPerMinute: String(saved?.rateLimit?.tokensPerMinute ?? ''),
  };
}

/** A URL that was typed stays. A key is dropped when the URL moves, so that one provider's never goes to another. */
export function withChoice(draft: Draft, choice: string): Draft {
  const next = choiceOf({ choice });
  const typed = draft.baseUrl !== '' && draft.baseUrl !== choiceOf(draft).baseUrl;
  return typed && !next.hosted ? { ...draft, choice } : { ...draft, choice, baseUrl: next.baseUrl, apiKey: '' };
}

export function connectionOf(draft: Draft): Connection {
  const apiKey = draft.removeKey ? null : draft.apiKey.trim() || undefined;
  return { provider: choiceOf(draft).provider, baseUrl: draft.baseUrl, model: draft.model, apiKey };
}

function priceOf({ input, output, cachedInput, cacheWrite }: Draft): Price | null {
  if (!input && !output && !cachedInput && !cacheWrite) return null;
  if (!input || !output) {
    const field = input ? 'price.output' : 'price.input';
    throw HubError.of('invalid_request', [{ field, message: 'Give both prices, or neither.' }]);
  }
  return {
    input: Number(input),
    output: Number(output),
    ...(cachedInput && { cachedInput: Number(cachedInput) }),
    ...(cacheWrite && { cacheWrite: Number(cacheWrite) }),
  };
}

function rateLimitOf({ requestsPerMinute: requests, tokensPerMinute: tokens }: Draft): RateLimit | null {
  if (!requests && !tokens) return null;
  return {
    ...(requests && { requestsPerMinute: Number(requests) }),
    ...(tokens && { tokensPerMinute: Number(tokens) }),
  };
}

export function modelOf(draft: Draft): NewModel {
  return {
    ...connectionOf(draft),
    label: draft.label.trim() || draft.model.trim() || undefined,
    price: priceOf(draft),
    rateLimit: rateLimitOf(draft),
  };
}
