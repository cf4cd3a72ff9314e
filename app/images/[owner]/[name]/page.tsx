import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { environmentHref } from '@/components/environment/links';
import { BuildButton } from '@/components/images/build-button';
import { BuildLog } from '@/components/images/build-log';
import { BuildBadge, Declaration } from '@/components/images/status';
import { KeepFresh } from '@/components/keep-fresh';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import { Notice } from '@/components/ui/notice';
import { Page, PageHeader, Section } from '@/components/ui/page';
import { Time } from '@/components/ui/time';
import { describeBuild } from '@/lib/core/image-text';
import { parseRef } from '@/lib/core/names';
import { isUnderWay } from '@/lib/core/under-way';
import { orNotFound, readQuery, type SearchParams } from '@/lib/http/page';
import { currentCaller } from '@/lib/http/session';
import { getImage } from '@/lib/services/images/status';

export const metadata: Metadata = { title: 'Image' };

interface Props {
  params: Promise<{ owner: string; name: string }>;
  searchParams: SearchParams;
}

export default async function ImagePage({ params, searchParams }: Props): Promise<ReactNode> {
  const [asked, query, caller] = await Promise.all([params, readQuery(searchParams), currentCaller()]);
  const image = await orNotFound(getImage(caller, { ...asked, version: query.version, task: query.task || undefined }));
  const { owner, name, version = '' } = parseRef(image.ref);
  const { status, log, error, digest, task } = image;
  const at = image.finishedAt ?? image.startedAt;
  return (
    <Page>
      {isUnderWay(image) && <KeepFresh />}
      <PageHeader
        breadcrumbs={[{ href: environmentHref({ owner, name, version }), label: image.ref }]}
        title={task ? `Image of ${task}` : 'Image'}
        badges={<BuildBadge status={status} />}
        description={describeBuild(image)}
        actions={image.maintainer && <BuildButton {...{ owner, name, version, task, status }} />}
      />
      {task && (
        <form className="flex flex-wrap items-end gap-2">
          <input type="hidden" name="version" value={version} />
          <Field label="Each task has its own image. Show that of">
            <Input name="task" defaultValue={task} required />
          </Field>
          <Button type="submit">Show</Button>
        </form>
      )}
      {error && (
        <Notice tone="fail" title="The build failed">
          <span className="user-text">{error}</span>
        </Notice>
      )}
      <Section title="Contents" description={digest && <span className="font-mono text-xs break-all">{digest}</span>}>
        <Card className="px-4 py-3">
          <Declaration declaration={image.declaration} />
        </Card>
      </Section>
      <Section
        title="Log"
        description={
          at && (
            <>
              {image.finishedAt ? 'Ended' : 'Started'} <Time value={at} />
            </>
          )
        }
      >
        {log ? (
          <BuildLog log={log} />
        ) : (
          <EmptyState title={log === null ? 'The log is withheld' : 'Nothing is logged'}>
            {log === null ? 'Like the Dockerfile, it is for maintainers only.' : 'A build writes here as it runs.'}
          </EmptyState>
        )}
      </Section>
    </Page>
  );
}
