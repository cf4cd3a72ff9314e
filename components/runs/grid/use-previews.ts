'use client';

import { useEffect, useState } from 'react';
import { getPreviews, MAX_PREVIEWS } from '@/lib/core/api/dashboards';
import { callApi } from '../../api';

/** Rows that fly past during a scroll are not asked for. */
const SETTLE_MS = 80;

type Previews = Record<string, string>;

/** The prompts of the tasks in view. A row does without one that cannot be read. */
export function usePreviews(
  runId: string,
  served: Previews,
  positions: number[],
): (position: number) => string | undefined {
  const [read, setRead] = useState<Previews>({});
  const previewOf = (position: number): string | undefined => served[position] ?? read[position];
  const missing = positions
    .filter((position) => previewOf(position) === undefined)
    .slice(0, MAX_PREVIEWS)
    .join(',');

  useEffect(() => {
    if (!missing) return;
    const timer = setTimeout(() => {
      callApi(getPreviews, { params: { id: runId }, query: { positions: missing } }).then(
        ({ previews }) => setRead((known) => ({ ...known, ...previews })),
        () => undefined,
      );
    }, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [runId, missing]);

  return previewOf;
}
