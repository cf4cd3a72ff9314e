import { Flag } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { environmentHref } from '@/components/environment/links';
import { ControlList } from '@/components/hacks/control-list';
import { ExampleExport } from '@/components/hacks/example-export';
import { SearchLink } from '@/components/hacks/hack-links';
import { KeepFresh } from '@/components/keep-fresh';
import { Button } from '@/components/ui/button';
import { Card, CardBody, CardHeader } from '@/components/ui/card';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Breadcrumbs } from '@/components/ui/page';
import { countExamples } from '@/lib/services/hacks/examples';
import { listControls } from '@/lib/services/hacks/list';
import { loadTab, type TabProps } from '../load';

export const metadata: Metadata = { title: 'Hack controls' };

export default async function HacksPage(props: TabProps): Promise<ReactNode> {
  const { caller, environment, ref, place } = await loadTab(props);
  const [list, examples] = await Promise.all([listControls(caller, ref), countExamples(caller, ref)]);

  return (
    <div className="space-y-4">
      <Breadcrumbs items={[{ href: environmentHref(place, 'audit'), label: 'Audit' }]} />
      {list.auditing && list.controls.length > 0 && (
        <Notice>
          Version {ref.version} is being audited. The results below change when that ends.
          <KeepFresh />
        </Notice>
      )}
      {!environment.resultsOnly && (
        <Card role="region" aria-label="Hack controls">
          <CardHeader
            title="Hack controls"
            description={`Confirmed hacks that every audit replays, and how version ${ref.version} fares against them.`}
            actions={
              <>
                {list.maintainer && (
                  <Button asChild size="sm">
                    <Link href={environmentHref(place, 'review')}>
                      <Flag /> Review queue
                    </Link>
                  </Button>
                )}
                <SearchLink place={place} />
              </>
            }
          />
          {list.controls.length > 0 ? (
            <ControlList place={place} list={list} />
          ) : (
            <CardBody className="text-muted">
              There are none yet. Search for exploits; a maintainer then confirms a hack in the review queue, and makes
              it a control there.
            </CardBody>
          )}
        </Card>
      )}
      <ExampleExport place={place} {...examples} />
    </div>
  );
}
