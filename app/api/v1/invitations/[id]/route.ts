import * as api from '@/lib/core/api/accounts';
import { route } from '@/lib/http/route';
import { revokeInvitation } from '@/lib/services/accounts/invitations';

export const DELETE = route(api.revokeInvitation, ({ caller, params }) => revokeInvitation(caller, params.id));
