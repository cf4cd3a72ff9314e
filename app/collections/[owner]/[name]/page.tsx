import { Play, Trophy } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { CollectionActions } from '@/components/leaderboard/collection-dialogs';
import { CollectionTable } from '@/components/leaderboard/collection-table';
import { ExportMenu } from '@/components/export/export-menu';
import { elsewhere } from '@/components/leaderboard/elsewhere';
import { Button } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Page, PageHeader, Section } from '@/components/ui/page';
import { PrivateBadge } from '@/components/ui/private-badge';
import { hrefWith } from '@/components/ui/query';
import { ranElsewhere } from '@/lib/core/api/leaderboards';
import { MEAN_RULE } from '@/lib/core/api/collections';
import { withheldNote } from '@/lib/core/board-text';
import { orNotFound } from '@/lib/http/page';
import { currentCaller } from '@/lib/http/session';
import { readCollectionBoard } from '@/lib/services/collections/board';

interface Props {
  params: Promise<{ owner: string; name: string }>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  const { owner, name } = await params;
  return { title: `Collection ${owner}/${name}` };
}

export default async function CollectionPage({ params }: Props): Promise<ReactNode> {
  const { collection, columns, rows } = await orNotFound(readCollectionBoard(await currentCaller(), await params));
  const hosted = rows.filter(({ origin }) => !ranElsewhere(origin));
  const uploads = rows.filter(({ origin }) => ranElsewhere(origin));
  const others = elsewhere(uploads);

  return (
    <Page>
      <PageHeader
        breadcrumbs={[
          { href: '/collections', label: 'Collections' },
          { href: hrefWith('/collections', { owner: collection.owner }), label: collection.owner },
        ]}
        title={collection.name}
        badges={collection.visibility === 'private' && <PrivateBadge />}
        description={collection.description && <p className="user-text">{collection.description}</p>}
        actions={
          <>
            <ExportMenu of="collection" owner={collection.owner} name={collection.name} />
            {collection.manageable && <CollectionActions collection={collection} />}
          </>
        }
      />
      {collection.withheld > 0 && <Notice tone="warning">{withheldNote(collection.withheld)}</Notice>}
      {rows.length === 0 && (
        <EmptyState
          icon={<Trophy />}
          title="No model has a rank in these environments yet"
          action={collection.environments.map((env) => (
            <Button key={env} asChild>
              <Link href={hrefWith('/runs/new', { env })}>
                <Play /> Run {env}
              </Link>
            </Button>
          ))}
        >
          Run one model, with the same settings, on each of them to give it a mean.
        </EmptyState>
      )}
      {hosted.length > 0 && <CollectionTable label="Board" columns={columns} rows={hosted} />}
      {uploads.length > 0 && (
        <Section title={others.title} description={others.meaning}>
          <CollectionTable label={others.title} columns={columns} rows={uploads} />
        </Section>
      )}
      {rows.length > 0 && <p className="text-muted max-w-4xl text-xs">{MEAN_RULE}</p>}
    </Page>
  );
}
