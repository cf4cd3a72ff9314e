// Pulls an image by the OCI distribution protocol, and flattens its layers into one root.
import { createHash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { basename, dirname, join } from 'node:path/posix';
import { z } from 'zod';
import { basicAuthorization, send, type EgressRules } from '../network/egress';
import { entriesOf, MAX_NAME_BYTES, type Entry } from './archive';
import type { ImageConfig } from './shelf';

export interface Reference {
  registry: URL;
  repository: string;
  /** A tag or a digest. */
  version: string;
}

const MAX_JSON_BYTES = 4 * 2 ** 20;
const MAX_REDIRECTS = 5;
const ARCHITECTURE = process.arch === 'x64' ? 'amd64' : process.arch;
const ACCEPT = [
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.oci.image.manifest.v1+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
  'application/vnd.docker.distribution.manifest.v2+json',
].join(', ');
const NAME = /^([a-z0-9][a-z0-9._/-]*)(?::(\w[\w.-]*))?(?:@(sha256:[0-9a-f]{64}))?$/;

const blobSchema = z.object({ digest: z.string().regex(/^sha256:[0-9a-f]{64}$/), mediaType: z.string().default('') });
const platformSchema = z.object({ os: z.string(), architecture: z.string() });
const manifestSchema = z.union([
  z.object({ manifests: z.array(blobSchema.extend({ platform: platformSchema.optional() })) }),
  z.object({ config: blobSchema, layers: z.array(blobSchema).max(256) }),
]);
/** As `docker inspect` prints an image's Config. */
export const imageConfigSchema = z
  .object({ Env: z.array(z.string()).nullish(), WorkingDir: z.string().nullish() })
  .transform(({ Env, WorkingDir }): ImageConfig => {
    const pairs = (Env ?? []).map((pair): [string, string] => [pair.replace(/=.*/s, ''), pair.replace(/^[^=]*=?/, '')]);
    return { variables: Object.fromEntries(pairs), workdir: WorkingDir || '/' };
  });
const configSchema = z.object({ config: imageConfigSchema.nullish() });
const tokenSchema = z.object({ token: z.string().optional(), access_token: z.string().optional() });

/** As Docker reads it. A scheme and a password may come first, which only the operator's own names have. */
export function parseReference(text: string): Reference {
  const [, scheme = 'https://', rest = ''] = /^(https?:\/\/)?(.*)$/s.exec(text) ?? [];
  const [first = '', ...others] = rest.split('/');
  const hosted = others.length > 0 && /[.:]|^localhost$/.test(first);
  const [, name, tag = 'latest', digest] = NAME.exec(hosted ? others.join('/') : rest) ?? [];
  if (!name || name.includes('..')) throw new Error('That is not the name of an image.');
  const dockerHub = !hosted || /^(index\.)?docker\.io$/.test(first);
  return {
    registry: new URL(dockerHub ? 'https://registry-1.docker.io' : scheme + first),
    repository: dockerHub && !name.includes('/') ? `library/${name}` : name,
    version: digest ?? tag,
  };
}

async function* verified(body: AsyncIterable<Buffer>, digest: string): AsyncGenerator<Buffer> {
  const hash = createHash('sha256');
  for await (const chunk of body) {
    hash.update(chunk);
    yield chunk;
  }
  const wrong = digest.startsWith('sha256:') && digest !== `sha256:${hash.digest('hex')}`;
  if (wrong) throw new Error(`What the registry sent for ${digest} has another digest.`);
}

async function parsed<Schema extends z.ZodType>(
  body: AsyncIterable<Buffer>,
  schema: Schema,
): Promise<z.output<Schema>> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of body) {
    if ((bytes += chunk.length) > MAX_JSON_BYTES) throw new Error("The registry's answer is too long.");
    chunks.push(chunk);
  }
  try {
    return schema.parse(JSON.parse(Buffer.concat(chunks).toString()));
  } catch {
    throw new Error("The registry's answer is not that of an OCI registry.");
  }
}

type Fetch = (kind: 'manifests' | 'blobs', version: string) => Promise<AsyncIterable<Buffer>>;

function client({ registry, repository }: Reference, rules: EgressRules, signal: AbortSignal): Fetch {
  const password = basicAuthorization(registry);
  let granted = password;

  async function get(url: URL, authorization: string | undefined, redirects = 0): Promise<IncomingMessage> {
    const headers = { accept: ACCEPT, 'user-agent': 'envhub', ...(authorization && { authorization }) };
    const request = await send(url, 'GET', headers, rules);
    const stop = (): void => void request.destroy(new Error('The pull was stopped.'));
    const reply = await new Promise<IncomingMessage>((resolve, reject) => {
      request.once('response', resolve).on('error', reject).end();
      request.once('close', () => signal.removeEventListener('abort', stop));
      if (signal.aborted) stop();
      else signal.addEventListener('abort', stop);
    });
    const {
      statusCode = 0,
      headers: { location },
    } = reply;
    if (statusCode !== 200) reply.destroy();
    if (statusCode < 300 || statusCode > 399 || !location || redirects >= MAX_REDIRECTS) return reply;
    const next = new URL(location, url);
    return get(next, next.origin === url.origin ? authorization : undefined, redirects + 1);
  }

  async function signIn(challenge: string): Promise<string | undefined> {
    const field = (name: string): string | undefined => new RegExp(`${name}="([^"]*)"`).exec(challenge)?.[1];
    const realm = field('realm');
    if (!/^bearer/i.test(challenge) || !realm) return password;
    const url = new URL(realm);
    url.searchParams.set('service', field('service') ?? registry.host);
    url.searchParams.set('scope', `repository:${repository}:pull`);
    const reply = await get(url, password);
    if (reply.statusCode !== 200) return password;
    const answer = await parsed(reply, tokenSchema);
    return `Bearer ${answer.token ?? answer.access_token}`;
  }

  return async (kind, version) => {
    const url = new URL(`/v2/${repository}/${kind}/${version}`, registry.origin);
    let reply = await get(url, granted);
    if (reply.statusCode === 401)
      reply = await get(url, (granted = await signIn(reply.headers['www-authenticate'] ?? '')));
    if (reply.statusCode === 200) return verified(reply, version);
    const missing = [401, 403, 404].includes(reply.statusCode ?? 0);
    throw new Error(
      `The registry answered ${reply.statusCode}${missing ? ': there is no such image, or it is private' : ''}.`,
    );
  };
}

/** From the top layer down, without what a higher layer deleted. The archive keeps the first entry of each path. */
async function* flattened(fetch: Fetch, digests: string[], log: (text: string) => void): AsyncGenerator<Entry> {
  const deleted = new Set<string>();
  const emptied = new Set<string>();
  let nameBytes = 0;
  const covered = (path: string): boolean =>
    path !== '.' && (deleted.has(path) || emptied.has(dirname(path)) || covered(dirname(path)));
  for (const [index, digest] of digests.toReversed().entries()) {
    log(`Layer ${index + 1} of ${digests.length}\n`);
    const marks: string[] = [];
    for await (const entry of entriesOf(await fetch('blobs', digest))) {
      if ((nameBytes += entry.path.length) > MAX_NAME_BYTES) throw new Error('Its layers hold too many files.');
      if (basename(entry.path).startsWith('.wh.')) marks.push(entry.path);
      else if (!covered(entry.path)) yield entry;
    }
    for (const mark of marks) {
      if (basename(mark) === '.wh..wh..opq') emptied.add(dirname(mark));
      else deleted.add(join(dirname(mark), basename(mark).slice('.wh.'.length)));
    }
  }
}

export async function pull(
  reference: Reference,
  rules: EgressRules,
  { log, signal }: { log(text: string): void; signal: AbortSignal },
): Promise<{ entries: AsyncIterable<Entry>; config: ImageConfig }> {
  const fetch = client(reference, rules, signal);
  let manifest = await parsed(await fetch('manifests', reference.version), manifestSchema);
  if ('manifests' in manifest) {
    const own = manifest.manifests.find(
      ({ platform }) => platform?.os === 'linux' && platform.architecture === ARCHITECTURE,
    );
    if (own) manifest = await parsed(await fetch('manifests', own.digest), manifestSchema);
  }
  if ('manifests' in manifest) throw new Error(`It is not published for linux/${ARCHITECTURE}.`);
  if (manifest.layers.some(({ mediaType }) => mediaType.endsWith('zstd'))) {
    throw new Error('Its layers are compressed with zstd. Use a copy with gzip layers.');
  }
  const { config } = await parsed(await fetch('blobs', manifest.config.digest), configSchema);
  return {
    entries: flattened(
      fetch,
      manifest.layers.map(({ digest }) => digest),
      log,
    ),
    config: config ?? imageConfigSchema.parse({}),
  };
}
