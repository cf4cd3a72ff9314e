'use client';

import { LogIn } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../ui/button';
import { Notice } from '../ui/notice';
import { useAction } from '../use-action';
import { signInWithProvider } from './browser-session';

interface ProviderButtonsProps {
  providers: { id: string; name: string }[];
  returnTo: string;
  invitation?: string;
}

export function ProviderButtons({ providers, returnTo, invitation }: ProviderButtonsProps): ReactNode {
  const leave = useAction((id: string) => signInWithProvider(id, returnTo, invitation), { refresh: false });
  if (providers.length === 0) return null;
  return (
    <>
      <div className="text-muted flex items-center gap-3 text-xs before:flex-1 before:border-t after:flex-1 after:border-t">
        or
      </div>
      <div className="grid gap-2">
        {providers.map(({ id, name }) => (
          <Button key={id} disabled={leave.pending} onClick={() => leave.run(id)}>
            <LogIn /> Continue with {name}
          </Button>
        ))}
      </div>
      {leave.error && <Notice tone="fail">{leave.error}</Notice>}
    </>
  );
}
