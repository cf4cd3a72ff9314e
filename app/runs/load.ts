import type { RunListing } from '@/components/runs/run-list';
import { hrefWith } from '@/components/ui/query';
import { runStatusSchema } from '@/lib/core/api/runs';
import type { Caller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { orFirstPage } from '@/lib/http/page';
import { listRuns } from '@/lib/services/runs/read';

const PAGE = 30;

/** A filter is typed by hand, so one that names nothing gives an empty list and the reason. */
export async function loadRuns(
  caller: Caller,
  path: string,
  query: Record<string, string | undefined>,
  environment = query.environment,
): Promise<RunListing> {
  const { owner, model, setup, cursor } = query;
  const status = runStatusSchema.safeParse(query.status).data;
  const filter = { environment, owner, model, setup, status, cursor, limit: PAGE };
  try {
    return { ...(await orFirstPage(listRuns(caller, filter), hrefWith(path, query, {}))), refusal: null, filter };
  } catch (error) {
    if (error instanceof HubError) return { runs: [], nextCursor: null, refusal: error.message, filter };
    throw error;
  }
}
