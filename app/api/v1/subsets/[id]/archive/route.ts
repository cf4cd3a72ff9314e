import { downloadSubsetArchive } from '@/lib/core/api/bands';
import { downloadResponse } from '@/lib/http/download';
import { route } from '@/lib/http/route';
import { downloadFolder } from '@/lib/services/subsets/download';

export const GET = route(downloadSubsetArchive, async ({ caller, params }) =>
  downloadResponse(await downloadFolder(caller, params.id), 'application/gzip'),
);
