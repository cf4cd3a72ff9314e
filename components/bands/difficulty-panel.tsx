import { Sprout } from 'lucide-react';
import type { ReactNode } from 'react';
import type { BandNotice, Bands, DifficultySource } from '@/lib/core/api/bands';
import { leftOutText } from '@/lib/core/audit-status';
import { bandText } from '@/lib/core/band';
import { gradientBasis, POOLING_RULE } from '@/lib/core/band-text';
import { formatPercent, formatTrials, plural } from '@/lib/core/format';
import { Button } from '../ui/button';
import { Card, CardHeader } from '../ui/card';
import { Link } from '../ui/link';
import { Notice } from '../ui/notice';
import { OriginBadge } from '../ui/origin-badge';
import { pack } from '../ui/packed';
import { hrefWith } from '../ui/query';
import { Stat } from '../ui/stat';
import { BandCard } from './band-card';
import { GroupSize, SourceSelect } from './controls';

const CALM: BandNotice['code'][] = ['adaptive', 'partial_credit', 'unfinished'];

interface DifficultyPanelProps {
  bands: Bands;
  source: DifficultySource;
  /** False while no band is chosen, and `bands` is of all tasks. */
  banded: boolean;
  /** For maintainers. */
  growHref?: string | undefined;
}

function Basis({
  bands: { ref, tasks, trials, passRate, quarantined },
  source,
}: Omit<DifficultyPanelProps, 'banded'>): ReactNode {
  const [run, ...others] = source.runs;
  const runs =
    others.length > 0 ? hrefWith('/runs', { environment: ref, setup: source.setup?.setupHash }) : `/runs/${run}`;
  const unmeasured = tasks.total - tasks.measured - quarantined;
  return (
    <>
      {trials && `${formatTrials(trials)} scored ${trials.max === 1 ? 'trial' : 'trials'} a task from `}
      <Link href={runs} className="link">
        {plural(source.runs.length, 'run')}
      </Link>
      {source.kind === 'pooled' && ` of ${plural(source.setups, 'setup')}`}. Mean pass rate {formatPercent(passRate)}.
      {unmeasured > 0 && ` ${plural(unmeasured, 'task is', 'tasks are')} unmeasured.`}
      {quarantined > 0 && ` ${leftOutText(quarantined)}`}
      {source.kind === 'pooled' && <span className="block">{POOLING_RULE}</span>}
    </>
  );
}

function Gradient({ bands: { gradient, tasks }, banded }: Pick<DifficultyPanelProps, 'bands' | 'banded'>): ReactNode {
  return (
    <Card role="group" aria-label="Groups that give a gradient" className="flex flex-col">
      <CardHeader
        title="Groups that give a gradient"
        description="A group of one task’s rollouts teaches only if its rewards differ."
      />
      <dl className="flex flex-1 flex-wrap overflow-clip lg:flex-col lg:flex-nowrap lg:*:basis-0">
        <Stat
          label={`All ${plural(tasks.measured, 'measured task')}`}
          value={formatPercent(gradient.all)}
          hint={gradientBasis(gradient)}
        />
        <Stat
          label={banded ? `The band’s ${plural(tasks.inBand, 'task')}` : 'The band'}
          value={formatPercent(banded ? gradient.band : null)}
          hint={banded ? 'Expected of fresh groups.' : 'Drag a handle, or choose a preset.'}
        />
      </dl>
      <div className="text-muted flex items-center gap-1.5 border-t px-4 py-2.5">
        Groups of <GroupSize size={gradient.groupSize} /> rollouts
      </div>
    </Card>
  );
}

export function DifficultyPanel({ bands, source, banded, growHref }: DifficultyPanelProps): ReactNode {
  const { ref, split, band, histogram, presets, tasks, warnings, setups } = bands;
  const adaptiveRun = hrefWith('/runs/new', {
    env: ref,
    split,
    adaptive: banded ? bandText(band) : 'sweet-spot',
    from: source.setup?.host ? source.runs[0] : null,
  });
  return (
    <section aria-label="Difficulty" className="space-y-4">
      <div className="grid gap-4 lg:grid-cols-[minmax(0,1fr)_17rem]">
        <BandCard
          bands={{ band, histogram, presets, tasks }}
          pickable={!source.adaptive}
          description={<Basis bands={bands} source={source} />}
          actions={
            <>
              {source.setup && <OriginBadge origin={source.setup.origin} />}
              <SourceSelect choice={pack({ source, setups, split })} />
              {growHref && (
                <Button asChild>
                  <Link href={growHref}>
                    <Sprout /> Grow
                  </Link>
                </Button>
              )}
            </>
          }
        />
        <Gradient bands={bands} banded={banded} />
      </div>
      {warnings.map(({ code, message }) => (
        <Notice
          key={code}
          tone={CALM.includes(code) ? 'info' : 'warning'}
          action={
            code === 'few_trials' &&
            !bands.resultsOnly && (
              <Button asChild size="sm">
                <Link href={adaptiveRun}>Start an adaptive run</Link>
              </Button>
            )
          }
        >
          {message}
        </Notice>
      ))}
    </section>
  );
}
