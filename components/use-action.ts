'use client';

import { useRouter } from 'next/navigation';
import { useState, useTransition } from 'react';
import { describeProblem, HubError, messageOf } from '@/lib/core/errors';

export interface Action<Args extends unknown[]> {
  /** Never rejects: resolves to whether the work succeeded. */
  run: (...args: Args) => Promise<boolean>;
  /** True until the work is done and the page shows its result. */
  pending: boolean;
  error: string | null;
  /** What the hub found wrong with one field of the request. */
  fieldError: (field: string) => string | undefined;
  reset: () => void;
}

/** The state of something that a button does. After a success the page's server data is read again. */
export function useAction<Args extends unknown[]>(
  work: (...args: Args) => Promise<unknown>,
  { refresh = true }: { refresh?: boolean } = {},
): Action<Args> {
  const router = useRouter();
  const [working, setWorking] = useState(false);
  const [refreshing, startRefresh] = useTransition();
  const [failure, setFailure] = useState<HubError | null>(null);

  async function run(...args: Args): Promise<boolean> {
    setWorking(true);
    setFailure(null);
    try {
      await work(...args);
      if (refresh) startRefresh(() => router.refresh());
      return true;
    } catch (error) {
      setFailure(error instanceof HubError ? error : new HubError('internal', messageOf(error)));
      return false;
    } finally {
      setWorking(false);
    }
  }

  function fieldError(field: string): string | undefined {
    const problem = failure?.problems.find((one) => one.field === field);
    return problem && describeProblem({ message: problem.message, fix: problem.fix });
  }

  return {
    run,
    pending: working || refreshing,
    error: failure?.message ?? null,
    fieldError,
    reset: () => setFailure(null),
  };
}
