import type { Metadata } from 'next';
import { redirect } from 'next/navigation';
import { cache, type ReactNode } from 'react';
import type { ServedGrid } from '@/components/runs/grid/grid-card';
import { RunView, type ServedDetail } from '@/components/runs/run-view';
import { pack } from '@/components/ui/packed';
import { Page } from '@/components/ui/page';
import { hrefWith } from '@/components/ui/query';
import { gridFilterSchema } from '@/lib/core/api/dashboards';
import type { Caller } from '@/lib/core/caller';
import { HubError, parseRequest } from '@/lib/core/errors';
import { orNotFound, readQuery, type SearchParams } from '@/lib/http/page';
import { currentCaller } from '@/lib/http/session';
import { getDashboard } from '@/lib/services/dashboards/dashboard';
import { getGrid, getPreviews } from '@/lib/services/dashboards/grid';
import { getReviewedScore } from '@/lib/services/flags/reviewed';
import { reviewRights } from '@/lib/services/flags/scans';
import { getRun } from '@/lib/services/runs/read';
import { onwardOf } from '@/lib/services/versions/overview';

const FIRST_ROWS = 100;

interface RunPageProps {
  params: Promise<{ id: string }>;
  searchParams: SearchParams;
}

type Query = Record<string, string | undefined>;

const loadRun = cache(async (id: string) => orNotFound(getRun(await currentCaller(), id)));

export async function generateMetadata({ params }: RunPageProps): Promise<Metadata> {
  const { model, environment } = await loadRun((await params).id);
  return { title: `${model} on ${environment}` };
}

async function loadGrid(caller: Caller, id: string, query: Query): Promise<ServedGrid> {
  const filter = parseRequest(gridFilterSchema, query);
  const grid = await getGrid(caller, id, { ...filter, limit: FIRST_ROWS });
  const positions = grid.tasks.map(([position]) => position);
  return { filter, grid, ...(await getPreviews(caller, id, positions)) };
}

/** A link with a filter, a column or a cursor that means nothing here leads to the page without it. */
async function loadDetail(caller: Caller, id: string, query: Query): Promise<ServedDetail> {
  try {
    const [dashboard, grid] = await Promise.all([
      getDashboard(caller, id, { by: query.by }),
      loadGrid(caller, id, query),
    ]);
    return { dashboard, grid };
  } catch (error) {
    const faulty =
      error instanceof HubError ? error.problems.flatMap(({ field = '' }) => (query[field] ? field : [])) : [];
    if (faulty.length === 0) throw error;
    redirect(hrefWith(`/runs/${id}`, query, Object.fromEntries(faulty.map((field) => [field, null]))));
  }
}

export default async function RunPage({ params, searchParams }: RunPageProps): Promise<ReactNode> {
  const [caller, query, run] = await Promise.all([
    currentCaller(),
    readQuery(searchParams),
    loadRun((await params).id),
  ]);
  const [reviewed, rights] = await Promise.all([getReviewedScore(caller, run.id), reviewRights(caller, run.id)]);
  return (
    <Page>
      <RunView
        served={run}
        onward={await onwardOf(caller, run.id)}
        review={{ ...rights, reviewed }}
        details={pack(run.tasksVisible ? await loadDetail(caller, run.id, query) : null)}
      />
    </Page>
  );
}
