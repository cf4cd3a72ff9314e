'use client';

import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { DeadEnd } from '@/components/shell/dead-end';
import { Button } from '@/components/ui/button';

interface Props {
  error: Error & { digest?: string };
  retry: () => void;
}

export default function ErrorPage({ error, retry }: Props): ReactNode {
  return (
    <DeadEnd
      icon={<TriangleAlert />}
      title="This page failed to load"
      action={
        <Button variant="primary" onClick={retry}>
          Try again
        </Button>
      }
    >
      <title>Error · Envhub</title>
      {error.digest ? (
        <>
          If it fails again, the hub&apos;s operator will find the cause in its log, under <code>{error.digest}</code>.
        </>
      ) : (
        'Check your connection to the hub, and try again.'
      )}
    </DeadEnd>
  );
}
