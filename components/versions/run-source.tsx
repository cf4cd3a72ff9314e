'use client';

import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunSummary } from '@/lib/core/api/runs';
import { completeRun } from '@/lib/core/api/versions';
import { plural } from '@/lib/core/format';
import { judgeEndpoints } from '@/lib/core/setup';
import { SOURCE_VERBS } from '@/lib/core/version-text';
import { callApi } from '../api';
import { Button } from '../ui/button';
import { ConfirmDialog } from '../ui/dialog';
import { Link } from '../ui/link';
import { Notice } from '../ui/notice';
import { Summary } from '../ui/summary';
import { choiceOf, EndpointFields } from './endpoint-fields';
import { compareHref } from './links';

const KEY_HINT = "Only for a copy of someone else's run, or to change the key. It must be the same endpoint.";

function CompleteDialog({ run, tasks }: { run: RunSummary; tasks: number }): ReactNode {
  const { agent } = run.setup;
  const cast = Object.entries(run.setup.cast ?? {});
  const judges = judgeEndpoints(run.setup);
  function complete(form: FormData): Promise<unknown> {
    const [judge, ...others] = judges.map(({ model }, index) => choiceOf(form, `judge-${index}`, model));
    const panel = others.every((choice) => choice !== undefined) ? others : undefined;
    const recast = cast.flatMap(([role, { model }]) => {
      const choice = choiceOf(form, `cast-${role}`, model);
      return choice ? [[role, choice] as const] : [];
    });
    const body = { agent: choiceOf(form, 'agent', run.model), judge, panel, cast: Object.fromEntries(recast) };
    return callApi(completeRun, { params: { id: run.id }, body });
  }
  const rollouts = tasks * run.trials + run.rollouts.errored;
  return (
    <ConfirmDialog
      title="Complete this run"
      description={`It makes ${plural(rollouts, 'rollout')} with the same setup. What is scored stays as it is.`}
      confirmLabel="Complete run"
      onConfirm={complete}
      trigger={
        <Button variant="primary" size="sm">
          <Play /> Run {plural(tasks, 'missing task')}
        </Button>
      }
    >
      <details className="space-y-4">
        <Summary className="font-medium">Endpoint and key</Summary>
        {agent.kind === 'model' && <EndpointFields prefix="agent" legend={agent.model} hint={KEY_HINT} />}
        {cast.map(([role, { model }]) => (
          <EndpointFields key={role} prefix={`cast-${role}`} legend={`${model}, as the ${role}`} hint={KEY_HINT} />
        ))}
        {judges.map(({ model }, index) => (
          <EndpointFields key={index} prefix={`judge-${index}`} legend={`The judge ${model}`} hint={KEY_HINT} />
        ))}
      </details>
    </ConfirmDialog>
  );
}

export function RunSourceNotices({ run }: { run: RunSummary }): ReactNode {
  if (!run.source) return null;
  const { kind, runId, environment, missingTasks } = run.source;
  const completable = run.manageable && run.origin !== 'upload' && run.adaptive === null;
  return (
    <>
      <Notice
        action={
          runId && (
            <Button asChild size="sm">
              <Link href={`/runs/${run.id}/changes`}>Why the score changed</Link>
            </Button>
          )
        }
      >
        {SOURCE_VERBS[kind]} from{' '}
        {environment ? (
          <>
            <Link href={`/runs/${runId}`} className="link">
              a run on {environment}
            </Link>
            . See{' '}
            <Link href={compareHref(environment, run.environment)} className="link">
              what changed between the versions
            </Link>
          </>
        ) : (
          'a run that is private now'
        )}
        .
      </Notice>
      {missingTasks > 0 && (
        <Notice
          tone="warning"
          title={`It lacks ${plural(missingTasks, 'task')} of this version, so it does not rank`}
          action={completable && <CompleteDialog run={run} tasks={missingTasks} />}
        >
          Tasks that are new, or were edited where the agent can see it, have to be run.
        </Notice>
      )}
    </>
  );
}
