import { HubError } from '@/lib/core/errors';

export function badCursor(): HubError {
  return HubError.of('invalid_request', [
    { field: 'cursor', message: 'This is not a cursor of this list.', fix: 'Pass the nextCursor of the page before.' },
  ]);
}
