import type { ReactNode } from 'react';
import { SideNav } from '@/components/ui/nav';
import { Page } from '@/components/ui/page';
import { tableOfContents } from '@/lib/services/docs';

export default async function DocsLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const items = [
    { href: '/docs', label: 'Overview' },
    ...(await tableOfContents()).map(({ slug, title, section }) => ({ href: `/docs/${slug}`, label: title, section })),
  ];
  return (
    <Page className="grid items-start gap-x-10 gap-y-6 space-y-0 md:grid-cols-[14rem_minmax(0,1fr)]">
      <SideNav label="Docs" items={items} className="md:sticky md:top-6 md:max-h-[calc(100vh-3rem)]" />
      <div className="max-w-4xl min-w-0 space-y-6">{children}</div>
    </Page>
  );
}
