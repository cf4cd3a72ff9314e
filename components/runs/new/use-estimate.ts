'use client';

import { useEffect, useEffectEvent, useState } from 'react';
import { estimateRun, type RunEstimate, type RunRequestInput } from '@/lib/core/api/runs';
import { HubError, messageOf } from '@/lib/core/errors';
import { callApi } from '../../api';

const TYPING_PAUSE_MS = 250;

export interface Estimated {
  estimate: RunEstimate | null;
  refusal: HubError | null;
  /** False while it is still that of an earlier request. */
  current: boolean;
}

/** Asks the hub about the request whenever it changes. The last answer stays until the next is in. */
export function useEstimate(request: RunRequestInput | null): Estimated {
  const key = request && JSON.stringify(request);
  const [answer, setAnswer] = useState<(Omit<Estimated, 'current'> & { key: string | null }) | null>(null);

  const ask = useEffectEvent(async (signal: AbortSignal) => {
    if (!request) return;
    try {
      setAnswer({ key, estimate: await callApi(estimateRun, { body: request, signal }), refusal: null });
    } catch (error) {
      const refusal = error instanceof HubError ? error : new HubError('internal', messageOf(error));
      if (!signal.aborted) setAnswer({ key, estimate: null, refusal });
    }
  });

  useEffect(() => {
    const stop = new AbortController();
    const timer = setTimeout(() => void ask(stop.signal), TYPING_PAUSE_MS);
    return () => {
      clearTimeout(timer);
      stop.abort();
    };
  }, [key]);

  if (!answer || !request) return { estimate: null, refusal: null, current: !request };
  return { ...answer, current: answer.key === key };
}
