'use client';

import { Menu, Play } from 'lucide-react';
import { useParams, usePathname } from 'next/navigation';
import type { ReactNode } from 'react';
import { Button } from '../ui/button';
import { DropdownItem, DropdownMenu } from '../ui/dropdown-menu';
import { Link } from '../ui/link';
import { hrefWith } from '../ui/query';
import { Logo } from './logo';
import { ThemeSwitch } from './theme-switch';

const SECTIONS = [
  { href: '/', label: 'Environments' },
  { href: '/runs', label: 'Runs' },
  { href: '/models', label: 'Models' },
  { href: '/collections', label: 'Collections' },
  { href: '/docs', label: 'Docs' },
  { href: '/publish', label: 'Publish' },
];

/** Paths that belong to a section whose address they do not start with. */
const PARENTS = new Map([
  ...['rollouts', 'compare', 'import'].map((first) => [first, '/runs'] as const),
  ...['subsets', 'images', 'training-jobs'].map((first) => [first, '/'] as const),
]);

function sectionOf(pathname: string, owner: unknown): string {
  const first = pathname.split('/')[1] ?? '';
  return first === owner ? '/' : (PARENTS.get(first) ?? `/${first}`);
}

/** `account` is the signed-in user's menu, or null. */
export function Header({ account }: { account: ReactNode }): ReactNode {
  const pathname = usePathname();
  const section = sectionOf(pathname, useParams().owner);
  const returnTo = pathname === '/' || ['/signin', '/signup', '/setup', '/reset'].includes(section) ? null : pathname;
  return (
    <header className="bg-surface border-b">
      <div className="mx-auto flex h-13 max-w-7xl items-center gap-1.5 px-4 sm:px-6">
        <Link href="/" className="mr-auto flex items-center gap-2 text-[15px] font-semibold tracking-tight lg:mr-4">
          <Logo /> Envhub
        </Link>
        <nav aria-label="Main" className="mr-auto hidden gap-0.5 lg:flex">
          {SECTIONS.map(({ href, label }) => (
            <Link
              key={href}
              href={href}
              aria-current={href === section ? 'page' : undefined}
              className="text-muted hover:text-fg aria-[current]:bg-hover/70 aria-[current]:text-fg rounded-md px-2.5 py-1.5 font-medium"
            >
              {label}
            </Link>
          ))}
        </nav>
        <ThemeSwitch />
        <Button asChild className="max-sm:hidden">
          <Link href="/runs/new">
            <Play className="size-3.5" /> New run
          </Link>
        </Button>
        {account ?? (
          <Button asChild>
            <Link href={hrefWith('/signin', { callbackUrl: returnTo })}>Sign in</Link>
          </Button>
        )}
        <DropdownMenu
          trigger={
            <Button variant="ghost" size="icon" aria-label="Menu" className="lg:hidden">
              <Menu />
            </Button>
          }
        >
          {[...SECTIONS, { href: '/runs/new', label: 'New run' }].map(({ href, label }) => (
            <DropdownItem key={href} asChild className="py-2">
              <Link href={href}>{label}</Link>
            </DropdownItem>
          ))}
        </DropdownMenu>
      </div>
    </header>
  );
}
