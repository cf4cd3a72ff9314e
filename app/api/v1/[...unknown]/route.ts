import { HubError } from '@/lib/core/errors';
import { errorResponse } from '@/lib/http/route';

function unknownRoute(): Response {
  return errorResponse(new HubError('not_found', 'There is no such route. /api/v1/openapi.json lists them all.'));
}

export {
  unknownRoute as DELETE,
  unknownRoute as GET,
  unknownRoute as PATCH,
  unknownRoute as POST,
  unknownRoute as PUT,
};
