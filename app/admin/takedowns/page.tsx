import { Ban } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { RestoreEnvironment, TakeDown } from '@/components/admin/takedown-actions';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { Link } from '@/components/ui/link';
import { Section } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { Time } from '@/components/ui/time';
import { readQuery, type SearchParams } from '@/lib/http/page';
import { adminCaller } from '@/lib/http/session';
import { listTakedowns } from '@/lib/services/admin/takedowns';

export const metadata: Metadata = { title: 'Takedowns' };

export default async function TakedownsPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const caller = await adminCaller('/admin/takedowns');
  const { cursor } = await readQuery(searchParams);
  const { takedowns, nextCursor } = await listTakedowns(caller, { cursor, limit: 50 });
  return (
    <Section
      title="Takedowns"
      description="Only their owners see these environments, and nobody can run them."
      actions={<TakeDown />}
    >
      {takedowns.length === 0 ? (
        <EmptyState icon={<Ban />} title="Nothing is taken down">
          Take an environment down here, or from its Settings tab.
        </EmptyState>
      ) : (
        <Card>
          <ul aria-label="Takedowns" className="divide-y">
            {takedowns.map(({ environment, reason, takenDownAt }) => (
              <li key={environment} className="flex items-center gap-4 px-4 py-3">
                <div className="min-w-0 flex-1 space-y-1 wrap-anywhere">
                  <Link href={`/${environment}`} className="font-medium hover:underline">
                    {environment}
                  </Link>
                  <p className="text-muted text-xs">
                    Taken down <Time value={takenDownAt} /> · <bdi>{reason}</bdi>
                  </p>
                </div>
                <RestoreEnvironment environment={environment} size="sm" />
              </li>
            ))}
          </ul>
        </Card>
      )}
      <Pagination nextCursor={nextCursor} />
    </Section>
  );
}
