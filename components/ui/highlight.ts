import { toJsxRuntime } from 'hast-util-to-jsx-runtime';
import { common, createLowlight } from 'lowlight';
import type { ReactNode } from 'react';
import { Fragment, jsx, jsxs } from 'react/jsx-runtime';

const lowlight = createLowlight(common);
lowlight.registerAlias({ json: ['jsonl', 'ndjson'] });

// Grammars are backtracking patterns, and some take quadratic time on a long run of text.
const MAX_CHARACTERS = 50_000;
const MAX_LINE = 2000;

/** `language` is a name or a file extension. Text that is large, or in no known language, stays plain. */
export function highlight(code: string, language: string | undefined): ReactNode {
  if (!language || !lowlight.registered(language)) return code;
  if (code.length > MAX_CHARACTERS || code.split('\n').some((line) => line.length > MAX_LINE)) return code;
  return toJsxRuntime(lowlight.highlight(language, code), { Fragment, jsx, jsxs }) as ReactNode;
}
