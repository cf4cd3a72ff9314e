import { Upload } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { CliGuide } from '@/components/editor/cli-guide';
import { DraftTable } from '@/components/editor/draft-table';
import { NextVersion } from '@/components/editor/next-version';
import { StartDraft } from '@/components/editor/start';
import { Button } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { Link } from '@/components/ui/link';
import { Page, PageHeader } from '@/components/ui/page';
import { hrefWith } from '@/components/ui/query';
import { Summary } from '@/components/ui/summary';
import { hubUrl, readQuery, type SearchParams } from '@/lib/http/page';
import { currentCaller, signedInCaller } from '@/lib/http/session';
import { listDrafts } from '@/lib/services/drafts/store';
import { loadEnvironment } from './load';

export const metadata: Metadata = { title: 'Publish an environment' };

async function NextVersionPage({ from }: { from: string }): Promise<ReactNode> {
  const caller = await signedInCaller(hrefWith('/publish', { from }));
  const { ref, owner, name, maintainer } = await loadEnvironment(caller, from);
  const href = `/${owner}/${name}`;
  const drafts = (await listDrafts(caller)).drafts.filter(({ basedOn }) => basedOn?.startsWith(`${owner}/${name}@`));
  return (
    <Page width="medium">
      <PageHeader breadcrumbs={[{ href, label: `${owner}/${name}` }]} title="The next version" />
      {maintainer ? (
        <NextVersion from={ref} hasDrafts={drafts.length > 0} />
      ) : (
        <EmptyState
          title={`Only maintainers publish versions of ${owner}/${name}`}
          action={
            <Button asChild>
              <Link href={href}>Go to the environment</Link>
            </Button>
          }
        >
          To change it for yourself, fork it there and edit the fork.
        </EmptyState>
      )}
      <DraftTable drafts={drafts} />
    </Page>
  );
}

export default async function PublishPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const [url, caller, { from, owner }] = await Promise.all([hubUrl(), currentCaller(), readQuery(searchParams)]);
  if (from) return NextVersionPage({ from });
  const user = caller.kind === 'user' ? caller : null;
  return (
    <Page width="medium" className="space-y-8">
      <PageHeader
        title={owner ? `Publish an environment as ${owner}` : 'Publish an environment'}
        description="Bring a table of questions. The hub suggests the columns and a scorer, and you try them before you publish."
      />
      {user ? (
        <>
          <StartDraft owner={owner} />
          <DraftTable drafts={(await listDrafts(user)).drafts} />
        </>
      ) : (
        <EmptyState
          icon={<Upload />}
          title="Sign in to publish from the browser"
          action={
            <Button asChild variant="primary">
              <Link href={hrefWith('/signin', { callbackUrl: '/publish' })}>Sign in</Link>
            </Button>
          }
        >
          Drop a spreadsheet, a folder or an archive, or name a URL or a Hugging Face dataset.
        </EmptyState>
      )}
      <details open={!user} className="group space-y-8">
        <Summary className="text-fg gap-1.5 not-group-open:mb-0">
          <h2 className="text-base font-semibold">From the command line</h2>
        </Summary>
        <CliGuide url={url} user={user?.name ?? 'you'} />
      </details>
    </Page>
  );
}
