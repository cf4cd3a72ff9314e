import { onTestFinished } from 'vitest';
import { handleAuth } from '@/lib/http/auth';
import { identify } from '@/lib/http/identity';
import { config, type Config } from '@/lib/infra/config';

/** Changes the hub's settings until the test ends. */
export function useSettings(settings: Partial<Config>) {
  const before = Object.fromEntries(Object.keys(settings).map((name) => [name, config()[name as keyof Config]]));
  Object.assign(config(), settings);
  onTestFinished(() => void Object.assign(config(), before));
}

/** A cookie jar on a page of `origin`, whose requests go straight to the hub's handlers. A proxy may rewrite `host`. */
export function browserAt(origin: string, { host = new URL(origin).host, jar = new Map<string, string>() } = {}) {
  const setCookies: string[] = [];

  function request(path: string, { headers, ...init }: RequestInit & { headers?: Record<string, string> } = {}) {
    const cookie = [...jar].map((pair) => pair.join('=')).join('; ');
    const page = init.method === 'POST' ? { origin } : { referer: `${origin}/signin` };
    return new Request(`http://${host}${path}`, {
      ...init,
      headers: { host, cookie, ...page, ...headers } as HeadersInit,
    });
  }

  async function auth(path: string, init?: { method: 'POST'; body: URLSearchParams }) {
    const response = await handleAuth(request(path, init), path.split('?')[0]!.split('/').slice(3));
    for (const line of response.headers.getSetCookie()) {
      const [name, value] = line.split(';')[0]!.split('=');
      if (value) jar.set(name!, value);
      else jar.delete(name!);
      setCookies.push(line);
    }
    return response;
  }

  /** Gives the URL that the hub redirects to. */
  async function submit(action: string, fields: Record<string, string> = {}) {
    const { csrfToken } = await (await auth('/api/auth/csrf')).json();
    const body = new URLSearchParams({ csrfToken, ...fields });
    return (await auth(`/api/auth/${action}`, { method: 'POST', body })).headers.get('location')!;
  }

  async function name() {
    const caller = await identify(request('/'));
    return caller.kind === 'user' ? caller.name : null;
  }

  return { jar, setCookies, request, auth, submit, name };
}
