import type { ReactNode } from 'react';
import { MARKDOWN_CHARACTERS } from '@/components/environment/file-content';
import { GeneratorCard } from '@/components/environment/generator-card';
import { HarnessCard } from '@/components/environment/harness-card';
import { HiddenSplit } from '@/components/environment/hidden-split';
import { InstallCard } from '@/components/environment/install-card';
import { environmentHref, readmeHref, taskHref } from '@/components/environment/links';
import { PackageCards } from '@/components/environment/package-cards';
import { ScoringCard } from '@/components/environment/scoring-card';
import { Sidebar } from '@/components/environment/sidebar';
import { TaskView } from '@/components/environment/task-view';
import { AgreementCard } from '@/components/judges/agreement-card';
import { Button } from '@/components/ui/button';
import { Card, CardBody, CardHeader } from '@/components/ui/card';
import { Command } from '@/components/ui/copy';
import { Link } from '@/components/ui/link';
import { Markdown } from '@/components/ui/markdown';
import { ownsLoop } from '@/lib/core/package';
import { hubUrl } from '@/lib/http/page';
import { imageSummary } from '@/lib/services/images/status';
import { judgeAgreement } from '@/lib/services/judges/agreement';
import { findDistribution } from '@/lib/services/python/distributions';
import { listTasks } from '@/lib/services/registry/tasks';
import { loadTab, type TabProps } from './load';

const SAMPLE_CHARACTERS = 1200;

export default async function OverviewPage(props: TabProps): Promise<ReactNode> {
  const { caller, environment, ref, place } = await loadTab(props);
  const { manifest, readme, resultsOnly } = environment;
  const split = environment.splits.find(({ name }) => name === environment.defaultSplit);
  const [sample] = split && !split.hidden ? (await listTasks(caller, ref, { limit: 1 })).tasks : [];
  const release = manifest.package && (await findDistribution(caller, { ...ref, version: environment.version }));
  const image = await imageSummary(caller, ref);
  return (
    <div className="grid items-start gap-x-10 gap-y-8 lg:grid-cols-[minmax(0,1fr)_18rem]">
      <div className="min-w-0 space-y-5">
        {!resultsOnly && (
          <Command className="bg-surface rounded-lg py-1.5 pr-1.5 pl-4">
            {`ENVHUB_URL=${await hubUrl()} envhub pull ${environment.ref}`}
          </Command>
        )}
        {release && <InstallCard hubUrl={await hubUrl()} environment={environment} release={release} />}
        {split?.hidden && <HiddenSplit split={split} />}
        {sample && (
          <Card>
            <CardHeader
              title="Sample task"
              description={resultsOnly ? 'As the uploaded results have it.' : 'As the model sees it.'}
              actions={
                <>
                  <Button asChild size="sm" variant="ghost">
                    <Link href={taskHref(place, sample)}>Open task</Link>
                  </Button>
                  <Button asChild size="sm">
                    <Link href={environmentHref(place, 'tasks')}>All tasks</Link>
                  </Button>
                </>
              }
            />
            <TaskView place={place} task={sample} harness={manifest.harness} limit={SAMPLE_CHARACTERS} />
          </Card>
        )}
        <GeneratorCard place={place} pinned={environment.ref} manifest={manifest} />
        {manifest.package ? (
          <PackageCards manifest={manifest} spec={manifest.package} image={image} />
        ) : (
          <HarnessCard place={place} manifest={manifest} image={image} needsSandbox={environment.needsSandbox} />
        )}
        {!resultsOnly && !ownsLoop(manifest) && <ScoringCard place={place} manifest={manifest} />}
        <AgreementCard agreement={await judgeAgreement(caller, ref)} />
        {readme && (
          <Card>
            <CardHeader
              title="README"
              description={readme.length > MARKDOWN_CHARACTERS && 'Only its start is shown. The rest is under Files.'}
            />
            <CardBody className="py-5">
              <Markdown resolveLink={(link) => readmeHref(place, link)}>
                {readme.slice(0, MARKDOWN_CHARACTERS)}
              </Markdown>
            </CardBody>
          </Card>
        )}
      </div>
      <Sidebar place={place} environment={environment} />
    </div>
  );
}
