import * as api from '@/lib/core/api/registry';
import { manifestJsonSchema } from '@/lib/core/manifest';
import { route } from '@/lib/http/route';

export const GET = route(api.getManifestSchema, () => manifestJsonSchema());
