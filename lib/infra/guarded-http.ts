// Requests to addresses that users choose. The rules are applied to the very address that a socket connects to, so a
// name cannot pass a check and then resolve elsewhere. The agents follow no redirect.
import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { isIP, type LookupFunction } from 'node:net';
import { Agent, buildConnector, Pool, type Dispatcher } from 'undici';
import { codeOf } from '@/lib/core/errors';
import { describeRefusal, mayConnect, targetOf, type AddressPolicy, type Target } from './addresses';
import { config } from './config';
import { shared } from './shared';

export const MAX_REPLY_BYTES = 16 * 1024 * 1024;

export type Resolver = (host: string) => Promise<LookupAddress[]>;

const systemResolver: Resolver = (host) => lookup(host, { all: true });

/** No connection was made, so nothing was sent. */
export interface ConnectFailure extends Error {
  code: 'ENVHUB_BLOCKED' | 'ENVHUB_UNREACHABLE';
}

// A code rather than a class, since the pools are shared between the copies of this module that Next bundles.
function connectFailure(code: ConnectFailure['code'], message: string): ConnectFailure {
  return Object.assign(new Error(message), { code });
}

export function isConnectFailure(error: unknown): error is ConnectFailure {
  return ['ENVHUB_BLOCKED', 'ENVHUB_UNREACHABLE'].includes(codeOf(error) ?? '');
}

export function hubPolicy(allowLoopback: boolean): AddressPolicy {
  return { allowedHosts: config().ENVHUB_ALLOWED_HOSTS, allowLoopback };
}

/** The target's addresses that the policy lets through. It makes no connection to them. */
export async function permittedAddresses(
  target: Target,
  policy: AddressPolicy,
  resolve: Resolver = systemResolver,
): Promise<LookupAddress[]> {
  const family = isIP(target.host);
  const found = family ? [{ address: target.host, family }] : await resolve(target.host);
  return found.filter(({ address }) => mayConnect(target, address, policy));
}

function guardedConnector(target: Target, policy: AddressPolicy, resolve: Resolver): buildConnector.connector {
  const blocked = (): ConnectFailure => connectFailure('ENVHUB_BLOCKED', describeRefusal(target));
  const guardedLookup: LookupFunction = (_host, { all }, answer) => {
    permittedAddresses(target, policy, resolve).then(
      (addresses) => {
        const [first] = addresses;
        if (!first) answer(blocked(), []);
        else if (all) answer(null, addresses);
        else answer(null, first.address, first.family);
      },
      (error: Error) => answer(error, []),
    );
  };
  const connect = buildConnector({ lookup: guardedLookup });

  return (options, done) => {
    // Node skips the look-up for an address.
    if (isIP(target.host) && !mayConnect(target, target.host, policy)) {
      queueMicrotask(() => done(blocked(), null));
      return;
    }
    connect(options, (error, socket) => {
      if (!error) return done(null, socket);
      const cause = codeOf(error) ?? error.message;
      done(isConnectFailure(error) ? error : connectFailure('ENVHUB_UNREACHABLE', cause), null);
    });
  };
}

/** Keep-alive pools under one policy, with no cap on connections. Callers bring their own deadline. */
export function createGuardedAgent(
  policy: AddressPolicy,
  resolve: Resolver = systemResolver,
  maxReplyBytes = MAX_REPLY_BYTES,
): Dispatcher {
  return new Agent({
    factory: (origin) =>
      new Pool(origin, {
        connect: guardedConnector(targetOf(new URL(origin)), policy, resolve),
        headersTimeout: 0,
        bodyTimeout: 0,
        maxResponseSize: maxReplyBytes,
      }),
  });
}

/** One for each policy, so that a connection opened for an admin is never reused for anyone else. */
export function guardedAgent(policy: AddressPolicy): Dispatcher {
  return shared(`guarded-agent ${policy.allowLoopback} ${policy.allowedHosts.join()}`, () =>
    createGuardedAgent(policy),
  )();
}

/** For files, whose reader brings its own limit of size. */
export function downloadAgent(policy: AddressPolicy): Dispatcher {
  return shared(`download-agent ${policy.allowLoopback} ${policy.allowedHosts.join()}`, () =>
    createGuardedAgent(policy, systemResolver, -1),
  )();
}
