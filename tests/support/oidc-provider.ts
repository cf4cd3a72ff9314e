// A small OpenID Connect issuer on loopback. It signs in whoever the test says is at the keyboard.
import { createHash, generateKeyPairSync, randomUUID, sign } from 'node:crypto';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { listenOnLoopback } from './loopback';

export interface Person {
  /** Claims of the ID token. They may override the issuer's own, to make a bad token. */
  claims: { sub: string } & Record<string, unknown>;
  /** Claims that only the userinfo endpoint gives. */
  userinfo?: Record<string, unknown>;
}

const CLIENT = { id: 'envhub-test', secret: 'client-secret' };

export async function startOidcProvider() {
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const grants = new Map<string, { request: URLSearchParams; person: Person }>();
  let atKeyboard: Person | null = null;

  function idToken(claims: object) {
    const now = Math.floor(Date.now() / 1000);
    const parts = [{ alg: 'RS256' }, { iss: issuer, aud: CLIENT.id, iat: now, exp: now + 600, ...claims }];
    const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
    return `${signed}.${sign('sha256', Buffer.from(signed), privateKey).toString('base64url')}`;
  }

  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url!, issuer);
    const reply = (value: object, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));

    if (pathname === '/.well-known/openid-configuration') {
      return reply({
        issuer,
        authorization_endpoint: `${issuer}/authorize`,
        token_endpoint: `${issuer}/token`,
        userinfo_endpoint: `${issuer}/userinfo`,
        jwks_uri: `${issuer}/keys`,
      });
    }
    if (pathname === '/keys') return reply({ keys: [publicKey.export({ format: 'jwk' })] });
    if (pathname === '/authorize') {
      const code = randomUUID();
      if (atKeyboard) grants.set(code, { request: searchParams, person: atKeyboard });
      const answer = new URLSearchParams(atKeyboard ? { code } : { error: 'access_denied' });
      answer.set('state', searchParams.get('state')!);
      return response.writeHead(302, { location: `${searchParams.get('redirect_uri')}?${answer}` }).end();
    }
    if (pathname === '/token') {
      const form = new URLSearchParams(await text(request));
      const grant = grants.get(form.get('code')!);
      const challenge = createHash('sha256')
        .update(form.get('code_verifier') ?? '')
        .digest('base64url');
      const valid =
        request.headers.authorization === `Basic ${btoa(`${CLIENT.id}:${CLIENT.secret}`)}` &&
        grant?.request.get('code_challenge') === challenge &&
        grant.request.get('redirect_uri') === form.get('redirect_uri');
      if (!valid) return reply({ error: 'invalid_grant' }, 400);
      const id_token = idToken({ nonce: grant.request.get('nonce'), ...grant.person.claims });
      return reply({ token_type: 'Bearer', access_token: form.get('code'), id_token });
    }
    const person = grants.get(request.headers.authorization?.slice('Bearer '.length) ?? '')?.person;
    if (pathname === '/userinfo' && person) return reply({ sub: person.claims.sub, ...person.userinfo });
    return reply({ error: 'not_found' }, 404);
  });
  const issuer = await listenOnLoopback(server);

  return {
    settings: { ENVHUB_OIDC_ISSUER: issuer, ENVHUB_OIDC_ID: CLIENT.id, ENVHUB_OIDC_SECRET: CLIENT.secret },
    /** Null declines to sign in. */
    seat: (person: Person | null) => void (atKeyboard = person),
    stop: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
}
