import type { ReactNode } from 'react';
import type { RunSummary } from '@/lib/core/api/runs';
import { bandRange } from '@/lib/core/band-text';
import { judgeEndpoints } from '@/lib/core/setup';
import { modelHref } from '../leaderboard/links';
import { Card, CardBody, CardHeader } from '../ui/card';
import { CopyButton } from '../ui/copy';
import { Link } from '../ui/link';
import { hrefWith } from '../ui/query';
import { Fact, Facts } from '../ui/stat';
import { Summary } from '../ui/summary';
import { Time } from '../ui/time';
import { LIMIT_LABELS, SAMPLING_LABELS } from './run-labels';

const PROTOCOLS = { openai: 'OpenAI-compatible', anthropic: 'Anthropic' };

function Settings({ values, labels }: { values: object; labels: Record<string, string> }): ReactNode {
  return Object.entries(values).map(([name, value]) => (
    <Fact key={name} label={labels[name] ?? name}>
      {String(value)}
    </Fact>
  ));
}

function duration({ createdAt }: RunSummary, finishedAt: string): string {
  const seconds = Math.max(1, Math.round((Date.parse(finishedAt) - Date.parse(createdAt)) / 1000));
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

function whyUnranked({ origin, selection, adaptive, standard, rollouts, status, source }: RunSummary): string | null {
  if (origin === 'baseline') return 'A baseline takes no rank.';
  if (origin === 'exploit') return 'An exploit search never ranks.';
  if (adaptive) return 'Adaptive profiling never ranks.';
  if (selection !== 'all') return `A ${selection} does not rank; only the whole split does.`;
  if (!standard) return "It does not rank, since its limits or its judge are not the version's own.";
  if (source?.missingTasks) return 'It does not rank until it has results for every task.';
  if (rollouts.scored < rollouts.total && status !== 'running')
    return 'It does not rank until every rollout is scored.';
  if (origin === 'outside') return 'An outside agent ranks only among uploads and other outside agents.';
  return origin === 'upload' ? 'An upload ranks only among uploads.' : null;
}

function FoldedText({ title, children }: { title: string; children: string }): ReactNode {
  return (
    <details className="mt-2 text-[13px]">
      <Summary>{title}</Summary>
      <p
        dir="auto"
        tabIndex={0}
        className="user-text bg-subtle mt-2 max-h-64 overflow-y-auto rounded-md border p-2 text-xs"
      >
        {children}
      </p>
    </details>
  );
}

export function RunSetup({ run }: { run: RunSummary }): ReactNode {
  const { agent, limits, system, exploit, toolProtocol } = run.setup;
  const { upload, finishedAt } = run;
  const unranked = whyUnranked(run);
  return (
    <Card role="region" aria-label="Setup">
      <CardHeader title="Setup" actions={<CopyButton text={run.id} label="Copy the run's id" />} />
      <CardBody>
        <Facts className="text-[13px]">
          {agent.kind === 'baseline' ? (
            <Fact label="Baseline">{run.model}</Fact>
          ) : agent.kind === 'outside' ? (
            <Fact label="Outside agent">
              <bdi>{run.model}</bdi>
            </Fact>
          ) : exploit ? (
            <Fact label="Model">
              <bdi>{run.model}</bdi>
            </Fact>
          ) : (
            <Fact label="Model">
              <Link href={modelHref(run.model)} className="link">
                <bdi>{run.model}</bdi>
              </Link>
            </Fact>
          )}
          {agent.kind === 'model' && (
            <>
              <Fact label="Endpoint">{agent.baseUrl}</Fact>
              <Fact label="Protocol">{PROTOCOLS[agent.provider]}</Fact>
              {Object.keys(agent.sampling).length === 0 && <Fact label="Sampling">Provider&apos;s default</Fact>}
              <Settings values={agent.sampling} labels={SAMPLING_LABELS} />
            </>
          )}
          {run.setup.specification && <Fact label="Specification">In full, at the start</Fact>}
          {toolProtocol && <Fact label="Tool calls">In plain text</Fact>}
          {system === '' && <Fact label="System prompt">None</Fact>}
          {judgeEndpoints(run.setup).map(({ model, baseUrl }, index) => (
            <Fact key={index} label={index === 0 ? 'Judge' : `Judge ${index + 1}`}>{`${model} at ${baseUrl}`}</Fact>
          ))}
          {Object.entries(run.setup.cast ?? {}).map(([role, { model, baseUrl }]) => (
            <Fact key={role} label={`Plays the ${role}`}>{`${model} at ${baseUrl}`}</Fact>
          ))}
          {agent.kind !== 'upload' && !limits && <Fact label="Limits">The version&apos;s own</Fact>}
          <Settings values={limits ?? {}} labels={LIMIT_LABELS} />
          {run.subsetId && (
            <Fact label="Subset">
              <Link href={`/subsets/${run.subsetId}`} className="link font-mono text-xs">
                {run.subsetId}
              </Link>
            </Fact>
          )}
          {run.adaptive && <Fact label="Adaptive band">{bandRange(run.adaptive.band)}</Fact>}
          {upload && (
            <>
              <Fact label="File">{upload.fileName}</Fact>
              <Fact label="Format">{upload.format}</Fact>
              {upload.claimed !== null && <Fact label="Claimed score">{upload.claimed}</Fact>}
            </>
          )}
          {agent.kind !== 'upload' && agent.kind !== 'outside' && <Fact label="Concurrency">{run.concurrency}</Fact>}
          {agent.kind !== 'upload' && finishedAt && (
            <Fact label="Ended">
              <Time value={finishedAt} className="normal-nums" />, after {duration(run, finishedAt)}
            </Fact>
          )}
          <Fact label="Visibility">{run.visibility === 'public' ? 'Public' : 'Private'}</Fact>
          <Fact label="Run">
            <span className="font-mono text-xs">{run.id}</span>
          </Fact>
          <Fact label="Setup">
            <Link
              href={hrefWith('/runs', { setup: run.setupHash })}
              title="All runs of this setup"
              className="link font-mono text-xs"
            >
              {run.setupHash.slice(0, 8)}
            </Link>
          </Fact>
        </Facts>
        {system && <FoldedText title="Its own system prompt">{system}</FoldedText>}
        {exploit && <FoldedText title="Added to the system prompt">{exploit}</FoldedText>}
      </CardBody>
      {unranked && <p className="text-muted border-t px-4 py-2.5 text-xs">{unranked}</p>}
    </Card>
  );
}
