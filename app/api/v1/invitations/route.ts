import * as api from '@/lib/core/api/accounts';
import { publicOrigin } from '@/lib/http/auth-origin';
import { route } from '@/lib/http/route';
import { createInvitation, listInvitations } from '@/lib/services/accounts/invitations';

export const GET = route(api.listInvitations, ({ caller, query }) => listInvitations(caller, query));
export const POST = route(api.createInvitation, ({ caller, body, request }) =>
  createInvitation(caller, body, publicOrigin(request.headers)),
);
