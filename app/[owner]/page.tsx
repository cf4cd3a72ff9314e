import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { EnvironmentBrowser, ENVIRONMENTS_PER_PAGE } from '@/components/environment/browser';
import { Page, PageHeader } from '@/components/ui/page';
import { hrefWith } from '@/components/ui/query';
import { STARTER_OWNER } from '@/lib/core/names';
import { orFirstPage, orNotFound, readQuery, type SearchParams } from '@/lib/http/page';
import { currentCaller } from '@/lib/http/session';
import { getOwner } from '@/lib/services/owners';
import { listEnvironments } from '@/lib/services/registry/environments';

interface Props {
  params: Promise<{ owner: string }>;
  searchParams: SearchParams;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: (await orNotFound(getOwner((await params).owner))).name };
}

export default async function OwnerPage({ params, searchParams }: Props): Promise<ReactNode> {
  const { name, kind } = await orNotFound(getOwner((await params).owner));
  const { q, tag, cursor } = await readQuery(searchParams);
  const caller = await currentCaller();
  const list = await orFirstPage(
    listEnvironments(caller, { owner: name, q, tag, cursor, limit: ENVIRONMENTS_PER_PAGE }),
    hrefWith(`/${name}`, { q, tag }),
  );
  const own = caller.kind === 'user' && caller.name === name;
  let description = own ? 'Your environments, private ones included.' : `Environments published by this ${kind}.`;
  if (name === STARTER_OWNER) description = 'The starter environments that come with Envhub.';
  return (
    <Page>
      <PageHeader title={name} description={description} breadcrumbs={[{ href: '/', label: 'Environments' }]} />
      <EnvironmentBrowser path={`/${name}`} query={{ q, tag }} list={list} offerPublish={own} />
    </Page>
  );
}
