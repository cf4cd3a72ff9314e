// Which addresses the hub may call on a user's behalf: public ones, and the private ones that the operator has named.
import ipaddr from 'ipaddr.js';

export interface AddressPolicy {
  /** Each is `host` or `host:port`, where a host is a name or an address. */
  allowedHosts: readonly string[];
  allowLoopback: boolean;
}

export interface Target {
  /** A name or an address, without brackets. */
  host: string;
  port: number;
}

export type AddressKind = 'public' | 'loopback' | 'private';

const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3');
const NAT64 = ipaddr.IPv6.parseCIDR('64:ff9b::/96');
/** Azure serves its host agent from this address in public space. */
const AZURE_HOST = '168.63.129.16';

/** Whatever is not known to be public counts as private. */
export function addressKind(address: string): AddressKind {
  if (!ipaddr.isValid(address)) return 'private';
  const parsed = ipaddr.process(address);
  if (parsed.range() === 'loopback') return 'loopback';
  if (parsed instanceof ipaddr.IPv6) {
    if (parsed.match(NAT64)) {
      return addressKind(parsed.toByteArray().slice(12).join('.')) === 'public' ? 'public' : 'private';
    }
    if (!parsed.match(GLOBAL_IPV6)) return 'private';
  }
  return parsed.range() === 'unicast' && parsed.toString() !== AZURE_HOST ? 'public' : 'private';
}

function canonicalHost(host: string): string {
  const bare = host.toLowerCase().replace(/^\[|\]$|\.$/g, '');
  return ipaddr.isValid(bare) ? ipaddr.process(bare).toString() : bare;
}

export function isLoopbackHost(host: string): boolean {
  const canonical = canonicalHost(host);
  return canonical === 'localhost' || addressKind(canonical) === 'loopback';
}

export function targetOf({ hostname, port, protocol }: URL): Target {
  return { host: hostname.replace(/^\[|\]$/g, ''), port: Number(port || (protocol === 'https:' ? 443 : 80)) };
}

function names(entry: string, hosts: string[], port: number): boolean {
  const [, host = entry, onlyPort] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  return hosts.includes(canonicalHost(host)) && (onlyPort === undefined || Number(onlyPort) === port);
}

/** `address` is one that the target's host resolved to, or the host itself where that is an address. */
export function mayConnect({ host, port }: Target, address: string, policy: AddressPolicy): boolean {
  const kind = addressKind(address);
  if (kind === 'public' || (kind === 'loopback' && policy.allowLoopback)) return true;
  const hosts = [canonicalHost(host), canonicalHost(address)];
  return policy.allowedHosts.some((entry) => names(entry, hosts, port));
}

/** It does not say what a name resolved to, which would map the operator's network. */
export function describeRefusal({ host, port }: Target): string {
  if (host === '0.0.0.0' || host === '::') {
    return `${host} is an address to listen on, not one to call. Use 127.0.0.1 or the machine's name.`;
  }
  const entry = `${host.includes(':') ? `[${host}]` : host}:${port}`;
  return `${entry} is a private address, which this hub does not call. Its operator can allow it by adding ${entry} to ENVHUB_ALLOWED_HOSTS and restarting the hub.`;
}
