import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { Link } from '@/components/ui/link';
import { PageHeader } from '@/components/ui/page';
import { tableOfContents } from '@/lib/services/docs';

export const metadata: Metadata = { title: 'Docs' };

export default async function DocsPage(): Promise<ReactNode> {
  const docs = await tableOfContents();
  const sections = new Set(docs.map(({ section }) => section));
  return (
    <>
      <PageHeader
        title="Docs"
        description="An environment is a dataset, a harness and scoring rules, published as an immutable version. These pages cover writing one, running models on it, and operating a hub."
      />
      {[...sections].map((section) => (
        <section key={section} className="space-y-3">
          <h2 className="text-base font-semibold">{section}</h2>
          <ul className="grid gap-3 sm:grid-cols-2">
            {docs
              .filter((doc) => doc.section === section)
              .map(({ slug, title, summary }) => (
                <li key={slug} className="min-w-0">
                  <Link
                    href={`/docs/${slug}`}
                    className="bg-surface hover:border-line-strong block h-full rounded-lg border px-4 py-3"
                  >
                    <h3 className="font-medium">{title}</h3>
                    <p className="text-muted mt-0.5">{summary}</p>
                  </Link>
                </li>
              ))}
          </ul>
        </section>
      ))}
    </>
  );
}
