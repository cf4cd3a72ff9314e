// Which count a request goes to. Only a token, a cookie or a key that has proved good earns a count of its own.
import { createHash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { HubError } from '@/lib/core/errors';
import { formatCount, plural } from '@/lib/core/format';
import type { Config } from '@/lib/infra/config';
import { openConnection } from '@/lib/infra/connection-keys';
import { CREDENTIAL_HEADER, knownCallers } from '@/lib/infra/known-callers';
import { limit } from '@/lib/infra/rate-limit';
import { livePath } from '../addresses';

/** Only as they are plainly spelled: another spelling can reach a page or a worker. */
const UNCOUNTED = /^\/(_next\/static\/|api\/health(\?|$))/;
/** Each hashes a password, or starts a sign-in. */
const SIGN_IN = /^\/api\/(v1\/(users|logins|resets|setup)$|auth\/(callback|signin)\/)/;

const RATES = {
  ENVHUB_RATE_ANONYMOUS: 'requests a minute from one address without an account',
  ENVHUB_RATE_USER: 'requests a minute from one account',
  ENVHUB_RATE_LIVE: 'live requests a minute from one token',
  ENVHUB_RATE_SIGN_IN: 'sign-ins and sign-ups a minute from one address',
} as const;

type Count = [rate: keyof typeof RATES, key: string];

/** The id of the token or the session that asked for the connection. */
function grantorOf(key: string): string | undefined {
  const grant = openConnection(key);
  return grant ? (JSON.parse(grant) as { by: { id: string } }).by.id : undefined;
}

function hashOf(text: string): string {
  return createHash('sha256').update(text).digest('base64url');
}

function countOf({ url, method, headers }: IncomingMessage, path: string, address: string): Count {
  delete headers[CREDENTIAL_HEADER];
  if (method === 'POST' && SIGN_IN.test(path)) return ['ENVHUB_RATE_SIGN_IN', address];
  const live = livePath(url);
  const grantor = live && grantorOf(live.key);
  if (grantor) return ['ENVHUB_RATE_LIVE', hashOf(grantor)];
  if (live || !(headers.authorization ?? headers.cookie)) return ['ENVHUB_RATE_ANONYMOUS', address];
  const credential = (headers[CREDENTIAL_HEADER] = hashOf(`${headers.authorization}\n${headers.cookie}`));
  const account = knownCallers().get(credential);
  // Counted apart from the anonymous, so that their flood does not shut out a user at the same address.
  return account ? ['ENVHUB_RATE_USER', account] : ['ENVHUB_RATE_ANONYMOUS', `unproven ${address}`];
}

/** Null when the request may go on. */
export async function rateRefusal(
  settings: Config,
  request: IncomingMessage,
  { path, address }: { path: string; address: string },
): Promise<HubError | null> {
  if (UNCOUNTED.test(path) && UNCOUNTED.test(request.url ?? '')) return null;
  return take(settings, countOf(request, path, address));
}

/** Gives what counts one frame of a connection's WebSocket. A worker does that, since the front only passes bytes on. */
export function frameCounter(settings: Config, key: string): () => Promise<HubError | null> {
  const count: Count = ['ENVHUB_RATE_LIVE', hashOf(grantorOf(key) ?? key)];
  return () => take(settings, count);
}

async function take(settings: Config, [rate, key]: Count): Promise<HubError | null> {
  const most = settings[rate];
  const seconds = most > 0 ? await limit(rate, { most, seconds: 60 }).take(key) : 0;
  if (seconds === 0) return null;
  const message = `This hub takes ${formatCount(most)} ${RATES[rate]}. Try again in ${plural(seconds, 'second')}.`;
  return new HubError('rate_limited', message).after(seconds);
}
