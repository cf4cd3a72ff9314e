// Where well-known providers are served. There are no prices or model lists here: both go stale unnoticed.
import type { Provider } from './model';

export interface Preset {
  id: string;
  name: string;
  provider: Provider;
  baseUrl: string;
  /** Hosted providers need a key; a server that you run may not. */
  hosted: boolean;
  /** How this provider spells model names. */
  modelHint: string;
}

export const PRESETS: readonly Preset[] = [
  {
    id: 'openai',
    name: 'OpenAI',
    provider: 'openai',
    baseUrl: 'https://api.openai.com/v1',
    hosted: true,
    modelHint: 'gpt-5-mini',
  },
  {
    id: 'anthropic',
    name: 'Anthropic',
    provider: 'anthropic',
    baseUrl: 'https://api.anthropic.com/v1',
    hosted: true,
    modelHint: 'claude-haiku-4-5',
  },
  {
    id: 'gemini',
    name: 'Gemini',
    provider: 'openai',
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai',
    hosted: true,
    modelHint: 'gemini-2.5-flash',
  },
  {
    id: 'openrouter',
    name: 'OpenRouter',
    provider: 'openai',
    baseUrl: 'https://openrouter.ai/api/v1',
    hosted: true,
    modelHint: 'qwen/qwen3-32b',
  },
  {
    id: 'vllm',
    name: 'vLLM',
    provider: 'openai',
    baseUrl: 'http://127.0.0.1:8000/v1',
    hosted: false,
    modelHint: 'Qwen/Qwen3-8B',
  },
  {
    id: 'ollama',
    name: 'Ollama',
    provider: 'openai',
    baseUrl: 'http://127.0.0.1:11434/v1',
    hosted: false,
    modelHint: 'qwen3:8b',
  },
];

/** The hosted provider at a normalised base URL. A local port says nothing about what listens there. */
export function hostedPresetAt(baseUrl: string): Preset | undefined {
  return PRESETS.find((preset) => preset.hosted && preset.baseUrl === baseUrl);
}

/** The protocol to assume when only a normalised base URL is given. */
export function providerAt(baseUrl: string): Provider {
  return hostedPresetAt(baseUrl)?.provider ?? 'openai';
}
