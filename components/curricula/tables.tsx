import type { ReactNode } from 'react';
import type { Checkpoint, JobProgress, JobSource, JobTask, TrainingJob } from '@/lib/core/api/training-jobs';
import { meanText, sourceTitle, STANDING_LABELS, standingSchema, totalsOf } from '@/lib/core/curriculum';
import { formatCount, formatInterval, formatPercent, formatReward, plural } from '@/lib/core/format';
import { parseRef } from '@/lib/core/names';
import { environmentHref, taskHref } from '../environment/links';
import { Link } from '../ui/link';
import { OriginBadge } from '../ui/origin-badge';
import { PrivateBadge } from '../ui/private-badge';
import { hrefWith } from '../ui/query';
import { Table, Tbody, Td, Th, Thead, Tr } from '../ui/table';
import { Time } from '../ui/time';
import { RemoveEvalButton } from './actions';

export function JobTable({ jobs }: { jobs: TrainingJob[] }): ReactNode {
  return (
    <Table label="Training jobs">
      <Thead>
        <Th>Job</Th>
        <Th className="max-md:hidden">Draws from</Th>
        <Th numeric>Step</Th>
        <Th numeric>Useful groups</Th>
        <Th numeric className="max-sm:hidden">
          Last used
        </Th>
      </Thead>
      <Tbody>
        {jobs.map(({ id, name, owner, visibility, sources, step, updatedAt }) => (
          <Tr key={id}>
            <Td>
              <div className="flex flex-wrap items-center gap-x-2 wrap-anywhere">
                <Link href={`/training-jobs/${id}`} className="text-accent font-medium hover:underline">
                  {name}
                </Link>
                <span className="text-muted text-xs">by {owner}</span>
                {visibility === 'private' && <PrivateBadge />}
              </div>
            </Td>
            <Td className="wrap-anywhere max-md:hidden">{sources.map(sourceTitle).join(', ')}</Td>
            <Td numeric>{formatCount(step)}</Td>
            <Td numeric>{formatPercent(totalsOf(sources).usefulShare)}</Td>
            <Td numeric className="text-muted max-sm:hidden">
              <Time value={updatedAt} />
            </Td>
          </Tr>
        ))}
      </Tbody>
    </Table>
  );
}

export function SourceTable({ job, progress }: { job: TrainingJob; progress: JobProgress }): ReactNode {
  const weights = job.sources.reduce((sum, { weight }) => sum + weight, 0);
  return (
    <Table label="Sources">
      <Thead>
        <Th>Source</Th>
        <Th>Held out</Th>
        <Th numeric>Share</Th>
        <Th numeric>Passes at</Th>
        <Th numeric>Groups</Th>
        <Th numeric>Useful</Th>
        <Th>Now</Th>
      </Thead>
      <Tbody>
        {job.sources.map((source, number) => {
          const { environment, heldOut, overlap, levels } = source;
          const standings = progress.sources[number]?.standings;
          return (
            <Tr key={number}>
              <Td className="whitespace-nowrap">
                <Link href={environmentHref(parseRef(environment), 'train')} className="link">
                  {environment}
                </Link>{' '}
                {source.split ?? 'stream'}
              </Td>
              <Td className="whitespace-nowrap">
                {heldOut ?? 'Nothing'}
                {overlap > 0 && (
                  <span className="text-muted block text-xs">{plural(overlap, 'copy', 'copies')} left out</span>
                )}
              </Td>
              <Td numeric>{formatPercent(source.weight / weights)}</Td>
              <Td numeric>{formatReward(source.pass)}</Td>
              <Td numeric>{formatCount(source.reported)}</Td>
              <Td numeric>{formatPercent(totalsOf([source]).usefulShare)}</Td>
              <Td>
                <div className="flex min-w-48 flex-wrap gap-x-3 gap-y-1">
                  {levels && `Level ${levels.level}, within ${levels.lowest} to ${levels.highest}`}
                  {standingSchema.options.map(
                    (standing) =>
                      !!standings?.[standing] && (
                        <Link
                          key={standing}
                          href={`${hrefWith(`/training-jobs/${job.id}`, { source: number, standing })}#tasks`}
                          className="link whitespace-nowrap"
                        >
                          {formatCount(standings[standing])} {STANDING_LABELS[standing].toLowerCase()}
                        </Link>
                      ),
                  )}
                </div>
              </Td>
            </Tr>
          );
        })}
      </Tbody>
    </Table>
  );
}

export function EvalTable({ job, evals }: { job: TrainingJob; evals: Checkpoint[] }): ReactNode {
  return (
    <Table label="Evals of checkpoints">
      <Thead>
        <Th numeric>Step</Th>
        <Th>Run</Th>
        <Th numeric>Reward (95%)</Th>
        <Th numeric>Change since the first (95%)</Th>
        <Th numeric>Pass rate (95%)</Th>
        <Th numeric>Scored</Th>
        {job.manageable && (
          <Th>
            <span className="sr-only">Remove</span>
          </Th>
        )}
      </Thead>
      <Tbody>
        {evals.map(({ step, run, reward, change }) => (
          <Tr key={run.id}>
            <Td numeric>{formatCount(step)}</Td>
            <Td className="min-w-56">
              <Link href={`/runs/${run.id}`} className="link wrap-anywhere">
                <bdi>{run.model}</bdi>
              </Link>
              <div className="text-muted flex flex-wrap items-center gap-2 text-xs">
                {job.sources.length > 1 && `${run.environment}, `}
                {plural(run.tasks, 'task')} of {run.split}
                {run.status !== 'completed' && `, ${run.status}`}
                <OriginBadge origin={run.origin} />
              </div>
            </Td>
            <Td numeric>{meanText(reward)}</Td>
            <Td numeric>{change ? meanText(change, true) : '–'}</Td>
            <Td numeric>
              {formatPercent(run.passRate)} {run.interval && `(${formatInterval(run.interval)})`}
            </Td>
            <Td numeric>
              {formatCount(run.rollouts.scored)} of {formatCount(run.rollouts.total)}
            </Td>
            {job.manageable && (
              <Td numeric>
                <RemoveEvalButton id={job.id} run={run.id} step={step} />
              </Td>
            )}
          </Tr>
        ))}
      </Tbody>
    </Table>
  );
}

export function JobTaskTable({ source, tasks }: { source: JobSource; tasks: JobTask[] }): ReactNode {
  const place = parseRef(source.environment);
  return (
    <Table label="Tasks of the job">
      <Thead>
        <Th>Task</Th>
        <Th>Standing</Th>
        <Th numeric>Recent pass rate</Th>
        <Th numeric>Passed</Th>
        <Th numeric>Due at step</Th>
      </Thead>
      <Tbody>
        {tasks.map(({ id, standing, quarantined, passRate, passed, scored, due }) => (
          <Tr key={id} className="*:py-1.5">
            <Td className="min-w-24">
              <Link
                href={taskHref(place, { id, split: source.split ?? '' })}
                className="text-accent font-mono text-xs wrap-anywhere hover:underline"
              >
                <bdi>{id}</bdi>
              </Link>
            </Td>
            <Td className="whitespace-nowrap">{quarantined ? 'Quarantined' : STANDING_LABELS[standing]}</Td>
            <Td numeric>{formatPercent(passRate)}</Td>
            <Td numeric>
              {formatCount(passed)} of {formatCount(scored)}
            </Td>
            <Td numeric>{quarantined || due === 0 ? '–' : formatCount(due)}</Td>
          </Tr>
        ))}
      </Tbody>
    </Table>
  );
}
