import type { ReactNode } from 'react';
import { Page } from '../ui/page';

interface DeadEndProps {
  icon: ReactNode;
  title: string;
  action: ReactNode;
  children: ReactNode;
}

/** A whole page that says what went wrong and offers a way on. */
export function DeadEnd({ icon, title, action, children }: DeadEndProps): ReactNode {
  return (
    <Page className="mt-[10vh] flex max-w-md flex-col items-center space-y-0 text-center">
      <div className="bg-surface text-muted rounded-xl border p-3 [&_svg]:size-6">{icon}</div>
      <h1 className="mt-5 text-xl font-semibold tracking-tight">{title}</h1>
      <p className="text-muted mt-2">{children}</p>
      <div className="mt-6">{action}</div>
    </Page>
  );
}
