// next.config.mjs sends here every API request whose path cannot be decoded.
import { HubError } from '@/lib/core/errors';
import { errorResponse } from '@/lib/http/route';

function refuse(): Response {
  const message = 'The path is not percent-encoded UTF-8. Write a percent sign as %25.';
  return errorResponse(new HubError('invalid_request', message));
}

export { refuse as DELETE, refuse as GET, refuse as PATCH, refuse as POST, refuse as PUT };
