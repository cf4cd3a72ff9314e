import type { ReactNode } from 'react';
import { SideNav, type NavItem } from '../ui/nav';
import { Page, PageHeader } from '../ui/page';

/** The frame of Settings and Admin: a title, the sections at the side, and the current one. */
export function Sections({
  title,
  items,
  children,
}: {
  title: string;
  items: NavItem[];
  children: ReactNode;
}): ReactNode {
  return (
    <Page>
      <PageHeader title={title} />
      <div className="grid grid-cols-1 items-start gap-x-8 gap-y-6 md:grid-cols-[13rem_minmax(0,1fr)]">
        <SideNav label={title} items={items} />
        <div className="min-w-0 space-y-8">{children}</div>
      </div>
    </Page>
  );
}
