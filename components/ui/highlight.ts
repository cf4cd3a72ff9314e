import { toJsxRuntime } from 'hast-util-to-jsx-runtime';
import { common, createLowlight } from 'lowlight';
import type { ReactNode } from 'react';
import { Fragment, jsx, jsxs } from 'react/jsx-runtime';
import { withinDeadline } from './deadline';

const lowlight = createLowlight(common);
lowlight.registerAlias({ json: ['jsonl', 'ndjson'] });

const MAX_CHARACTERS = 50_000;

/** `language` is a name or a file extension. Text that is large, or in no known language, stays plain. */
export function highlight(code: string, language: string | undefined): ReactNode {
  if (!language || !lowlight.registered(language) || code.length > MAX_CHARACTERS) return code;
  const tree = withinDeadline(code, () => lowlight.highlight(language, code));
  return tree ? (toJsxRuntime(tree, { Fragment, jsx, jsxs }) as ReactNode) : code;
}
