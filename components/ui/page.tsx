import { ChevronLeft } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { cn } from './cn';
import { Link } from './link';

const WIDTHS = { wide: 'max-w-7xl', medium: 'max-w-4xl' };

/** Centres a page, and spaces its children. */
export function Page(props: ComponentProps<'div'> & { width?: keyof typeof WIDTHS }): ReactNode {
  const { width = 'wide', className, ...rest } = props;
  return (
    <div className={cn('mx-auto w-full space-y-6 px-4 py-6 sm:px-6 sm:py-8', WIDTHS[width], className)} {...rest} />
  );
}

export interface Crumb {
  href: string;
  label: string;
}

/** The pages above this one. One alone would pass for a heading, so it points back. */
export function Breadcrumbs({ items, className }: { items: Crumb[]; className?: string }): ReactNode {
  return (
    <nav aria-label="Breadcrumb" className={cn('text-muted flex flex-wrap gap-x-1.5', className)}>
      {items.map(({ href, label }, index) => (
        <span key={href} className="min-w-0 wrap-anywhere">
          {index > 0 && <span aria-hidden>/&ensp;</span>}
          <Link href={href} className="hover:text-fg hover:underline">
            {items.length === 1 && <ChevronLeft className="mr-0.5 -ml-1 inline align-[-3px]" />}
            <bdi>{label}</bdi>
          </Link>
        </span>
      ))}
    </nav>
  );
}

interface HeadingProps {
  title: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
}

interface PageHeaderProps extends HeadingProps {
  breadcrumbs?: Crumb[];
  /** Shown beside the title, but no part of the heading. */
  badges?: ReactNode;
}

export function PageHeader({ title, description, actions, breadcrumbs, badges }: PageHeaderProps): ReactNode {
  return (
    <div className="flex flex-wrap items-start justify-between gap-x-6 gap-y-3">
      {breadcrumbs && <Breadcrumbs items={breadcrumbs} className="-mb-2 w-full" />}
      <div className="min-w-0 flex-1 basis-72 space-y-1">
        <div className="flex min-h-8 flex-wrap items-center gap-x-2.5 gap-y-1">
          <h1 className="min-w-0 text-xl font-semibold tracking-tight wrap-anywhere">{title}</h1>
          {badges}
        </div>
        {description && <div className="text-muted max-w-4xl text-pretty wrap-anywhere">{description}</div>}
      </div>
      {actions && <div className="flex max-w-full flex-wrap items-center gap-2">{actions}</div>}
    </div>
  );
}

interface SectionProps extends HeadingProps {
  id?: string;
  className?: string;
  children: ReactNode;
}

export function Section({ title, description, actions, id, className, children }: SectionProps): ReactNode {
  return (
    <section id={id} className={cn('min-w-0 space-y-3', className)}>
      <div className="flex flex-wrap items-end justify-between gap-x-6 gap-y-2">
        <div className="min-w-0 sm:flex-1 sm:basis-72">
          <h2 className="text-base font-semibold wrap-anywhere">{title}</h2>
          {description && <div className="text-muted mt-0.5 max-w-4xl text-pretty">{description}</div>}
        </div>
        {actions && <div className="flex max-w-full flex-wrap items-center gap-2">{actions}</div>}
      </div>
      {children}
    </section>
  );
}
