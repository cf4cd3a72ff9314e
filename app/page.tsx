import { Plus } from 'lucide-react';
import type { Metadata } from 'next';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { EnvironmentBrowser, ENVIRONMENTS_PER_PAGE } from '@/components/environment/browser';
import { Button } from '@/components/ui/button';
import { Page, PageHeader } from '@/components/ui/page';
import { hrefWith } from '@/components/ui/query';
import { orFirstPage, readQuery, type SearchParams } from '@/lib/http/page';
import { currentCaller } from '@/lib/http/session';
import { listEnvironments } from '@/lib/services/registry/environments';

// The root layout's template applies only to the segments below it.
export const metadata: Metadata = { title: 'Environments · Envhub' };

export default async function CataloguePage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const { q, tag, owner, cursor } = await readQuery(searchParams);
  const list = await orFirstPage(
    listEnvironments(await currentCaller(), { q, tag, owner, cursor, limit: ENVIRONMENTS_PER_PAGE }),
    hrefWith('/', { q, tag, owner }),
  );
  return (
    <Page>
      <PageHeader
        title={owner ? `Environments of ${owner}` : 'Environments'}
        description="Tasks, a harness and scoring rules in one version. Run a model on one, or pull it to train on."
        actions={
          <Button asChild variant="primary" className="max-sm:hidden">
            <Link href="/publish">
              <Plus /> New environment
            </Link>
          </Button>
        }
      />
      <EnvironmentBrowser path="/" query={{ q, tag, owner }} list={list} offerPublish />
    </Page>
  );
}
