import type { Metadata } from 'next';
import { headers } from 'next/headers';
import { ThemeProvider } from 'next-themes';
import type { ReactNode } from 'react';
import { UserMenu } from '@/components/account/user-menu';
import { FollowLinks } from '@/components/shell/follow-links';
import { Header } from '@/components/shell/header';
import { currentCaller } from '@/lib/http/session';
import './globals.css';

// Every page depends on who is asking, and a build has no database.
export const dynamic = 'force-dynamic';

export const metadata: Metadata = {
  title: { default: 'Envhub', template: '%s · Envhub' },
  description: 'Publish, run and compare the environments that LLM agents are evaluated and trained in.',
};

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const caller = await currentCaller();
  const nonce = (await headers()).get('x-nonce') ?? undefined;
  return (
    // next-themes sets the class of <html> before React starts.
    <html lang="en" suppressHydrationWarning>
      <body>
        <ThemeProvider attribute="class" disableTransitionOnChange nonce={nonce}>
          <a
            href="#content"
            className="bg-surface fixed top-2 left-2 z-50 rounded-md border px-3 py-2 font-medium not-focus:sr-only"
          >
            Skip to content
          </a>
          <FollowLinks />
          <Header account={caller.kind === 'user' ? <UserMenu name={caller.name} admin={caller.admin} /> : null} />
          <main id="content" tabIndex={-1} className="pb-12 outline-none">
            {children}
          </main>
        </ThemeProvider>
      </body>
    </html>
  );
}
