// A client component, since Next sends it along with every page.
'use client';

import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../ui/button';
import { Link } from '../ui/link';
import { DeadEnd } from './dead-end';

export function PageNotFound(): ReactNode {
  return (
    <DeadEnd
      icon={<SearchX />}
      title="Page not found"
      action={
        <Button asChild variant="primary">
          <Link href="/">Browse environments</Link>
        </Button>
      }
    >
      Nothing is at this address, or it is private. Check the spelling, or sign in as someone who may see it.
    </DeadEnd>
  );
}
