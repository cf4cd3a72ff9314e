import { Lock } from 'lucide-react';
import type { Metadata } from 'next';
import { notFound } from 'next/navigation';
import type { ReactNode } from 'react';
import { environmentHref } from '@/components/environment/links';
import { AcceptForm } from '@/components/grow/actions';
import { GrowthCard } from '@/components/grow/growth-card';
import { StartForm } from '@/components/grow/start-form';
import { VariantList } from '@/components/grow/variant-list';
import { KeepFresh } from '@/components/keep-fresh';
import { TrainSection } from '@/components/train/section';
import { EmptyState } from '@/components/ui/empty-state';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Breadcrumbs } from '@/components/ui/page';
import { hrefWith } from '@/components/ui/query';
import { SegmentedLinks } from '@/components/ui/segmented';
import type { Variant } from '@/lib/core/api/growths';
import { isUnderWay } from '@/lib/core/under-way';
import { orNotFound } from '@/lib/http/page';
import { getGrowth, listGrowths, listVariants } from '@/lib/services/growths/growths';
import { whyUngrowable } from '@/lib/services/growths/parents';
import { usableModels } from '@/lib/services/models/saved';
import { writableOwners } from '@/lib/services/teams/owners';
import { loadTab, type TabProps } from '../load';
import { loadBands } from '../tasks/load';

export const metadata: Metadata = { title: 'Grow' };

type Tab = Awaited<ReturnType<typeof loadTab>>;

async function growthView({ caller, place }: Tab, id: string): Promise<ReactNode> {
  const growth = await orNotFound(getGrowth(caller, id));
  if (!growth.environment.startsWith(`${place.owner}/${place.name}@`)) notFound();
  const { variants } = await listVariants(caller, id);
  const list = (label: string, status: Variant['status']): ReactNode => (
    <VariantList label={label} growth={growth} variants={variants.filter((each) => each.status === status)} />
  );
  return (
    <div className="space-y-4">
      {isUnderWay(growth) && <KeepFresh />}
      <Breadcrumbs
        items={[
          { href: environmentHref(place, 'train'), label: 'Train' },
          { href: environmentHref(place, 'grow', { split: growth.split }), label: 'Grow' },
        ]}
      />
      <GrowthCard growth={growth} />
      {growth.variants.passed > 0 && <AcceptForm growth={growth}>{list('Passed', 'passed')}</AcceptForm>}
      {list('Undecided', 'pending')}
      {list('Rejected', 'rejected')}
    </div>
  );
}

async function Start({ tab }: { tab: Tab }): Promise<ReactNode> {
  const { caller, environment, ref, place, query } = tab;
  const [{ bands, refusal }, owners, saved] = await Promise.all([
    loadBands(tab),
    writableOwners(caller),
    usableModels(caller),
  ]);
  const split = bands?.split ?? '';
  const obstacle = whyUngrowable(environment, split);
  const chosen = bands?.source?.setup?.setupHash;
  const sources = (bands?.setups ?? [])
    .filter(({ origin }) => origin === 'verified' || origin === 'custom')
    .sort((a, b) => Number(b.setupHash === chosen) - Number(a.setupHash === chosen))
    .map(({ model, setupHash }) => ({ value: `setup ${setupHash}`, label: `${model} (${setupHash.slice(0, 8)})` }));
  if (bands?.source?.kind === 'run') sources.unshift({ value: `run ${query.run}`, label: `The run ${query.run}` });
  const splits = environment.splits.map(({ name }) => ({
    href: environmentHref(place, 'grow', { split: name }),
    label: name,
    current: name === split,
  }));
  const run = (
    <Link href={hrefWith('/runs/new', { env: environment.ref, split, trials: 8 })} className="link">
      Run a model
    </Link>
  );
  return (
    <>
      {splits.length > 1 && <SegmentedLinks label="Split" items={splits} />}
      {refusal && <Notice tone="fail">{refusal}</Notice>}
      {obstacle ? (
        <Notice title="This cannot be grown">{obstacle}</Notice>
      ) : sources.length === 0 ? (
        <Notice title="The hub has run no model on this split" action={run}>
          Parents are chosen by their pass rates, so run one with several trials a task first.
        </Notice>
      ) : (
        <StartForm
          key={split}
          environment={ref}
          split={split}
          band={query.band ?? 'sweet-spot'}
          sources={sources}
          owners={owners.map(({ name }) => name)}
          savedModels={[...new Set(saved.map(({ label }) => label))]}
        />
      )}
    </>
  );
}

export default async function GrowPage(props: TabProps): Promise<ReactNode> {
  const tab = await loadTab(props);
  const { caller, environment, ref, place, query } = tab;
  if (!environment.maintainer) {
    return (
      <EmptyState icon={<Lock />} title="Only maintainers grow an environment">
        Fork it to grow a copy of your own.
      </EmptyState>
    );
  }
  if (query.growth) return growthView(tab, query.growth);
  const { growths } = await listGrowths(caller, ref);
  return (
    <div className="space-y-4">
      {growths.some(isUnderWay) && <KeepFresh />}
      <Breadcrumbs items={[{ href: environmentHref(place, 'train'), label: 'Train' }]} />
      <TrainSection
        title="Grow"
        description="A model proposes variants of the tasks near the band's bounds. You choose among those that are new, pass the audit, have an answer that independent attempts agree on, and land in the band."
        docs="growing"
      >
        <Start tab={tab} />
      </TrainSection>
      {growths.map((growth) => (
        <GrowthCard key={growth.id} growth={growth} href={environmentHref(place, 'grow', { growth: growth.id })} />
      ))}
    </div>
  );
}
