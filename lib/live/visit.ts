import type { HubError } from '@/lib/core/errors';
import type { Venue } from '@/lib/engine/venue';
import type { Stage } from './stage';

/** A request or a socket under /live/KEY, once the key has been accepted. */
export interface Visit {
  stage: Stage;
  venue: Venue;
  key: string;
  /** After the key. */
  path: string;
  query: URLSearchParams;
  /** Whether the front has other workers to try. */
  others: boolean;
  /** The venue as it is now. Rejects once the access behind the key is gone. */
  again(): Promise<Venue>;
  /** Any failure as the caller may be told of it. */
  refusal(error: unknown): HubError;
}
