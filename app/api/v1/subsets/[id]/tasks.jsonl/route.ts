import { downloadSubsetTasks } from '@/lib/core/api/bands';
import { downloadResponse } from '@/lib/http/download';
import { route } from '@/lib/http/route';
import { downloadTasks } from '@/lib/services/subsets/download';

export const GET = route(downloadSubsetTasks, async ({ caller, params }) =>
  downloadResponse(await downloadTasks(caller, params.id), 'application/jsonl'),
);
