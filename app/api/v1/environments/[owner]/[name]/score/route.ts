import * as api from '@/lib/core/api/runs';
import { route } from '@/lib/http/route';
import { scoreReply } from '@/lib/services/score';

export const POST = route(api.scoreReply, ({ caller, params, query, body, request }) =>
  scoreReply(caller, { ...params, ...query }, body, request.signal),
);
