import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { withoutDeadline } from '@/components/ui/deadline';
import { Markdown } from '@/components/ui/markdown';
import { orNotFound } from '@/lib/http/page';
import { docLink, readDoc, type Doc } from '@/lib/services/docs';

interface Props {
  params: Promise<{ slug: string[] }>;
}

async function docOf({ params }: Props): Promise<Doc> {
  return orNotFound(readDoc((await params).slug.join('/')));
}

export async function generateMetadata(props: Props): Promise<Metadata> {
  return { title: `${(await docOf(props)).title} · Docs` };
}

export default async function DocPage(props: Props): Promise<ReactNode> {
  const { slug, markdown } = await docOf(props);
  return (
    <article>
      <Markdown standalone deadline={withoutDeadline} resolveLink={(link) => docLink(slug, link)}>
        {markdown}
      </Markdown>
    </article>
  );
}
