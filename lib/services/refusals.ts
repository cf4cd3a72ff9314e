import { HubError } from '@/lib/core/errors';

/** Refuses a request for one of its fields. */
export function refuse(field: string, message: string, fix: string): never {
  throw HubError.of('invalid_request', [{ field, message, fix }]);
}
