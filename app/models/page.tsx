import { Boxes, Play } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { modelHref } from '@/components/leaderboard/links';
import { Button } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { SearchInput } from '@/components/ui/filters';
import { Link } from '@/components/ui/link';
import { OriginBadge } from '@/components/ui/origin-badge';
import { Page, PageHeader } from '@/components/ui/page';
import { Pagination } from '@/components/ui/pagination';
import { hrefWith } from '@/components/ui/query';
import { Table, Tbody, Td, Th, Thead, Tr } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import type { BoardModel } from '@/lib/core/api/leaderboards';
import { formatCount } from '@/lib/core/format';
import { orFirstPage, readQuery, type SearchParams } from '@/lib/http/page';
import { currentCaller } from '@/lib/http/session';
import { listModelsOnBoards } from '@/lib/services/leaderboards/models';

export const metadata: Metadata = { title: 'Models' };

export default async function ModelsPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const { q, cursor } = await readQuery(searchParams);
  const { models, nextCursor } = await orFirstPage(
    listModelsOnBoards(await currentCaller(), { q, cursor, limit: 50 }),
    hrefWith('/models', { q }),
  );
  return (
    <Page>
      <PageHeader
        title="Models"
        description="Every model that has a run on a leaderboard."
        actions={<SearchInput label="Search models" className="w-72" />}
      />
      {models.length > 0 ? (
        <ModelTable models={models} />
      ) : (
        <EmptyState
          icon={<Boxes />}
          title={q ? `No model's name contains “${q}”` : 'No model has been run yet'}
          action={
            <Button asChild variant="primary">
              <Link href="/runs/new">
                <Play /> Run a model
              </Link>
            </Button>
          }
        >
          A model is listed here from its first public run.
        </EmptyState>
      )}
      <Pagination nextCursor={nextCursor} />
    </Page>
  );
}

function ModelTable({ models }: { models: BoardModel[] }): ReactNode {
  return (
    <Table label="Models">
      <Thead>
        <Th>Model</Th>
        <Th className="max-md:hidden">Results from</Th>
        <Th numeric>Environments</Th>
        <Th numeric>Runs</Th>
        <Th numeric className="max-sm:hidden">
          Last run
        </Th>
      </Thead>
      <Tbody>
        {models.map(({ model, origins, environments, runs, lastRunAt }) => (
          <Tr key={model}>
            <Td>
              <Link href={modelHref(model)} className="font-medium wrap-anywhere hover:underline">
                <bdi>{model}</bdi>
              </Link>
            </Td>
            <Td className="max-md:hidden">
              <div className="flex flex-wrap gap-1.5">
                {origins.map((origin) => (
                  <OriginBadge key={origin} origin={origin} />
                ))}
              </div>
            </Td>
            <Td numeric>{formatCount(environments)}</Td>
            <Td numeric>{formatCount(runs)}</Td>
            <Td numeric className="text-muted max-sm:hidden">
              <Time value={lastRunAt} />
            </Td>
          </Tr>
        ))}
      </Tbody>
    </Table>
  );
}
