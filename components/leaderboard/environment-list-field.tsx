'use client';

import { Plus } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import * as api from '@/lib/core/api/registry';
import { callApi } from '../api';
import { Button } from '../ui/button';
import { Field } from '../ui/field';
import { Textarea } from '../ui/input';

const TYPING_PAUSE_MS = 200;
const SUGGESTIONS = 6;

interface EnvironmentListFieldProps {
  defaultValue: string[];
  hint: string;
}

/** A list as plain text, which can be pasted and reordered, with suggestions from the catalogue for its last line. */
export function EnvironmentListField({ defaultValue, hint }: EnvironmentListFieldProps): ReactNode {
  const [text, setText] = useState(defaultValue.map((ref) => `${ref}\n`).join(''));
  const [found, setFound] = useState<string[]>([]);
  const done = text.split('\n').slice(0, -1);
  const typed = text.slice(text.lastIndexOf('\n') + 1).trim();

  useEffect(() => {
    const abort = new AbortController();
    const timer = setTimeout(() => {
      callApi(api.listEnvironments, { query: { q: typed.slice(0, 200) || undefined, limit: 25 }, signal: abort.signal })
        .then(({ environments }) => setFound(environments.map(({ owner, name }) => `${owner}/${name}`)))
        // The list can be typed without suggestions, and saving it reports any real fault.
        .catch(() => undefined);
    }, TYPING_PAUSE_MS);
    return () => {
      clearTimeout(timer);
      abort.abort();
    };
  }, [typed]);

  return (
    <div className="space-y-2">
      <Field label="Environments" hint={hint}>
        <Textarea
          name="environments"
          required
          rows={5}
          spellCheck={false}
          autoCapitalize="none"
          className="font-mono text-xs/5"
          placeholder="Type to search"
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      </Field>
      {/* Of a fixed height, so that the buttons below do not move under the pointer. */}
      <div className="flex h-16 flex-wrap content-start gap-1.5 overflow-y-auto">
        {found
          .filter((ref) => !done.includes(ref))
          .slice(0, SUGGESTIONS)
          .map((ref) => (
            <Button
              key={ref}
              size="sm"
              aria-label={`Add ${ref}`}
              onClick={() => setText([...done, ref, ''].join('\n'))}
            >
              <Plus /> {ref}
            </Button>
          ))}
      </div>
    </div>
  );
}
