import { Bug, ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatRef } from '@/lib/core/names';
import { environmentHref, type Place } from '../environment/links';
import { Button } from '../ui/button';
import { Link } from '../ui/link';
import { hrefWith } from '../ui/query';

export function SearchLink({ place }: { place: Place }): ReactNode {
  return (
    <Button asChild size="sm">
      <Link href={hrefWith('/runs/new', { env: formatRef(place), exploit: 'true' })}>
        <Bug /> Search for exploits
      </Link>
    </Button>
  );
}

export function HackLinks({ place }: { place: Place }): ReactNode {
  return (
    <>
      <SearchLink place={place} />
      <Button asChild size="sm">
        <Link href={environmentHref(place, 'hacks')}>
          <ShieldCheck /> Hack controls
        </Link>
      </Button>
    </>
  );
}
