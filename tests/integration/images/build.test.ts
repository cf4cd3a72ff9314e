// The builder is the same under every driver, so these run on bubblewrap alone. Registries are stand-ins on loopback.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { createSandboxes, localOptions } from '@/lib/adapters/sandboxes';
import { tarOf } from '@/tests/support/archives';
import { BASE, makeBaseImage } from '@/tests/support/base-image';
import { scratchFolder, writeEnvironment } from '@/tests/support/environments';
import { build, dockerfile, imageFrom, open, serve, viaProxy } from './support';

const base = makeBaseImage();
const shared = scratchFolder();

function builder(settings: Record<string, string> = {}, cache = shared) {
  const { PATH, ENVHUB_BWRAP } = process.env;
  const variables = { PATH, ENVHUB_BWRAP, XDG_CACHE_HOME: cache, ENVHUB_IMAGE_MAP: `${BASE}=${base}`, ...settings };
  return createSandboxes(localOptions(variables));
}

test('a Dockerfile builds as Docker would build it', async () => {
  const image = dockerfile(
    `ARG TAG=1
FROM test-base:\${TAG} AS tools
RUN mkdir /out && echo made > /out/tool

FROM ${BASE}
ARG TAG
ARG UNKEPT="two words"
ENV OLD style with spaces
ENV A=1 \\
    # a comment
    B="\${A:-unset} $UNKEPT" C='$A'
WORKDIR /app
WORKDIR src
COPY --from=tools /out/ /usr/local/share/
COPY *.txt run.sh ./
COPY --chmod=600 ["deep", "../folder with spaces"]
SHELL ["bash", "-c"]
RUN --mount=type=cache,target=/x [[ $TAG == 1 ]] && ./run.sh > ran
RUN ["touch", "$literal"]
RUN <<END
echo first > here
echo "$UNKEPT" >> here
END
COPY <<END /etc/note
A is $A
END
USER someone
CMD ["never"]`,
    { 'image/a.txt': 'a', 'image/b.txt': 'b', 'image/run.sh': 'echo ran', 'image/deep/c': 'c' },
  );
  const sandboxes = builder();
  expect(await build(sandboxes, image)).toEqual({
    error: null,
    log: expect.stringContaining('no effect on a sandbox'),
  });
  const { say } = await open(sandboxes, { image });
  expect(
    await say('echo "$OLD|$B|$C|$UNKEPT|$http_proxy"; cd /app/src; ls; cat ran here /etc/note /usr/local/share/tool'),
  ).toBe(
    'style with spaces|unset two words|$A||\n$literal\na.txt\nb.txt\nhere\nran\nrun.sh\nran\nfirst\ntwo words\nA is 1\nmade\n',
  );
  expect(await say('stat -c %a "/app/folder with spaces/c"; ls /out')).toMatch(/^600\n.*No such file/);
});

test.each([
  ['RUN echo why >&2; exit 7', /`RUN echo why.*` ended with exit code 7/, 'why\n'],
  ['COPY ../grade.py /', /exit code 1/, 'There is no grade.py to copy'],
  ['RUN touch /work/lost', /cannot keep files there/, ''],
  ['RUN head -c 70M /dev/zero > /big', /exit code 1.*may hold 60 MB/, 'No space left'],
  ['RUN head -c 55M /dev/zero > /big', /limit of 60 MB/, ''],
  ['RUN rm /usr/bin/tar', /Saving the image/, ''],
  ['RUN --mount=type=secret,id=key true', /Dockerfile:2: RUN --mount=type=secret.* is not supported/, ''],
  ['ADD http://127.0.0.1:9/x /', /Dockerfile:2: ADD takes no address/, ''],
  ['RNU true', /Dockerfile:2: RNU is not an instruction/, ''],
])("a failed build is the environment's error, and says why: %s", async (step, message, logged) => {
  const image = dockerfile(`FROM ${BASE}\n${step}`, { 'grade.py': 'secret' });
  expect(await build(builder({ ENVHUB_IMAGE_MB: '60' }), image)).toMatchObject({
    error: { kind: 'environment', message: expect.stringMatching(message) },
    log: expect.stringContaining(logged),
  });
  expect(readdirSync(join(shared, 'envhub-images')).filter((name) => name.endsWith('.partial'))).toEqual([]);
});

test("packages are installed by name, from the operator's mirror, which leaves no trace", async () => {
  const folder = writeEnvironment({
    'package/package.json': { name: 'tiny', version: '1.0.0' },
    'package/index.js': 'module.exports = 42',
  });
  const tarball = execFileSync('tar', ['-czf', '-', '-C', folder, 'package']);
  const mirror = await serve(({ url, headers }, reply) => {
    if (headers.authorization !== `Basic ${btoa('operator:mirror-password')}`) return void reply.writeHead(401).end();
    const dist = { tarball: `http://${mirror.host}/npm/tiny.tgz` };
    const versions = { '1.0.0': { name: 'tiny', version: '1.0.0', dist, deprecated: `see ${mirror.host}` } };
    reply.end(url?.endsWith('.tgz') ? tarball : JSON.stringify({ name: 'tiny', versions }));
  });
  // npm is real. These two only note what they are asked.
  const note = 'for word; do echo "[$word]"; done >> /asked';
  const withNode = makeBaseImage({ more: ['node'], scripts: { 'apt-get': note, python3: note } });
  const cache = scratchFolder();
  const settings = {
    ENVHUB_BASE_IMAGE: BASE,
    ENVHUB_IMAGE_MAP: `${BASE}=${withNode}`,
    npm_config_registry: `http://operator:mirror-password@${mirror.host}/npm/`,
  };
  const sandboxes = builder(settings, cache);
  const image = imageFrom({ apt: ['jq; touch /ran'], pip: ['six>=1 $(touch /ran)'], npm: ['tiny@1.0.0'] });
  const { error, log } = await build(sandboxes, image);
  expect(error).toBeNull();
  expect(log).toContain('see [hidden]');

  const { say } = await open(sandboxes, { image, caps: { memoryMb: 512, processes: 64, diskMb: 1 } });
  expect(await say('cat /asked')).toMatch(/\[--\]\n\[jq; touch \/ran\]\n.*\[--\]\n\[six>=1 \$\(touch \/ran\)\]\n$/s);
  expect(await say(`ls /ran 2>/dev/null; node --input-type=module -e 'import n from "tiny"; console.log(n)'`)).toBe(
    '42\n',
  );
  const { digest } = (await sandboxes.images.find(await image.key()))!;
  const stored = readFileSync(join(cache, 'envhub-images', `${digest}.tar`));
  expect(
    ['mirror-password', mirror.host, 'mirror.invalid'].filter((text) => stored.includes(text) || log.includes(text)),
  ).toEqual([]);
});

test("a build reads from mirrors through the operator's proxy, and reaches no other private address", async () => {
  const closed = await serve((_, reply) => reply.end());
  const proxy = await serve((_, reply) => reply.end('from the proxy\n'));
  const settings = {
    ENVHUB_APT_MIRRORS: 'http://apt.invalid/debian=http://reader:mirror-password@127.0.0.1:9/mirrored',
    http_proxy: `http://operator:proxy-password@${proxy.host}`,
  };
  const asks = [
    viaProxy('http://apt.invalid/debian/Release'),
    viaProxy('http://apt.invalid/debian/new', 'PUT'),
    viaProxy(`http://${closed.host}/`),
  ];
  const { log } = await build(
    builder(settings),
    dockerfile(`FROM ${BASE}\nRUN env\n${asks.map((ask) => `RUN ${ask}`).join('\n')}`),
  );
  expect(log).toMatch(/from the proxy.*from the proxy.*is a private address/s);
  expect(log).not.toMatch(/-password/);
  expect(
    proxy.requests.map(({ url, headers }) => [url, headers.authorization, headers['proxy-authorization']]),
  ).toEqual([
    [
      'http://127.0.0.1:9/mirrored/Release',
      `Basic ${btoa('reader:mirror-password')}`,
      `Basic ${btoa('operator:proxy-password')}`,
    ],
    ['http://127.0.0.1:9/mirrored/new', undefined, `Basic ${btoa('operator:proxy-password')}`],
  ]);
  expect(closed.requests).toEqual([]);
});

test('a base image is pulled once, checked, and flattened, and nothing in it can reach outside', async () => {
  const outside = scratchFolder();
  const blobs = new Map<string, Buffer>();
  function blob(content: Buffer | object) {
    const bytes = Buffer.isBuffer(content) ? content : Buffer.from(JSON.stringify(content));
    const digest = `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
    blobs.set(digest, bytes);
    return { digest };
  }
  const lower = await tarOf(
    ['kept', 'deleted', 'changed', 'emptied/old'].map((name) => ({ name: `data/${name}`, content: 'old ' })),
  );
  const upper = await tarOf([
    { name: 'data/.wh.deleted' },
    { name: 'data/changed', content: 'new ' },
    { name: 'data/emptied/.wh..wh..opq' },
    { name: 'data/emptied/new' },
    { name: 'way-out', type: 'symlink', linkname: outside },
    { name: 'way-out/written' },
    { name: 'work', type: 'symlink', linkname: outside },
  ]);
  const layers = [readFileSync(base), gzipSync(lower), gzipSync(upper)].map(blob);
  const config = blob({ config: { Env: ['FROM_BASE=a=b'], WorkingDir: '/data' } });
  const platform = { os: 'linux', architecture: process.arch === 'x64' ? 'amd64' : process.arch };
  const index = blob({
    manifests: [
      { ...config, platform: { ...platform, os: 'windows' } },
      { ...blob({ config, layers }), platform },
    ],
  });
  const registry = await serve(({ url = '', headers }, reply) => {
    const challenge = { 'www-authenticate': `Bearer realm="http://${registry.host}/token",service="stand-in"` };
    if (url.startsWith('/token')) return void reply.end('{"token": "granted"}');
    if (headers.authorization !== 'Bearer granted') return void reply.writeHead(401, challenge).end();
    if (url.startsWith('/v2/team/base/blobs/'))
      return void reply.writeHead(307, { location: url.replace('/v2', '/files') }).end();
    const found = blobs.get(url.endsWith('/manifests/1') ? index.digest : url.split('/').at(-1)!);
    reply.writeHead(found ? 200 : 404).end(found);
  });
  const map = ['1', '2']
    .map((tag) => `docker.io/library/pulled:${tag}=http://${registry.host}/team/base:${tag}`)
    .join();
  const sandboxes = builder({ ENVHUB_IMAGE_MAP: map });
  const image = dockerfile('FROM pulled:1\nRUN touch made');
  expect((await build(sandboxes, image)).error).toBeNull();
  const { say } = await open(sandboxes, { image });
  expect(await say('cd /data; echo $FROM_BASE * */*; cat kept changed')).toBe(
    'a=b changed emptied kept made emptied/new\nold new ',
  );
  expect(readdirSync(outside)).toEqual([]);

  const asked = registry.requests.length;
  expect((await build(sandboxes, dockerfile('FROM pulled:1'))).error).toBeNull();
  const unmapped = await build(sandboxes, dockerfile(`FROM ${registry.host}/team/base:1`));
  expect([String(unmapped.error), registry.requests.length]).toEqual([
    expect.stringContaining('private address'),
    asked,
  ]);
  expect(String((await build(sandboxes, dockerfile('FROM pulled:2'))).error)).toContain('no such image');
  blobs.set(layers[2].digest, gzipSync(lower));
  expect(String((await build(builder({ ENVHUB_IMAGE_MAP: map }, scratchFolder()), image)).error)).toContain(
    'another digest',
  );
});

test('an image that nobody has used is collected, and one in use stays', async () => {
  const cache = scratchFolder();
  const dir = join(cache, 'envhub-images');
  const sandboxes = builder({}, cache);
  const [used, unused] = ['used', 'unused'].map((name) => dockerfile(`FROM ${BASE}\nRUN touch /${name}`));
  for (const image of [used, unused]) await build(sandboxes, image);
  await (await open(sandboxes, { image: unused })).close();
  const { digest } = (await sandboxes.images.find(await unused.key()))!;
  const longAgo = new Date(Date.now() - 40 * 86_400_000);
  for (const name of readdirSync(dir)) utimesSync(join(dir, name), longAgo, longAgo);

  const { say } = await open(sandboxes, { image: used });
  const removed = await sandboxes.images.collect(30 * 86_400_000);
  expect([await unused.key(), await used.key()].map((key) => removed.includes(key))).toEqual([true, false]);
  expect(readdirSync(dir).filter((name) => name.startsWith(digest))).toEqual([]);
  expect([await say('ls /used'), existsSync(join(dir, `${await used.key()}.json`))]).toEqual(['/used\n', true]);
  await expect(open(sandboxes, { image: unused })).rejects.toMatchObject({ kind: 'platform' });
});

test('an old bubblewrap still gives a writable default root, and says why it gives no image', async () => {
  const real = process.env.ENVHUB_BWRAP || 'bwrap';
  const refusing = `#!/bin/sh\ncase "$*" in *--overlay*) echo 'bwrap: Unknown option --overlay-src' >&2; exit 1;; esac\nexec ${real} "$@"\n`;
  const old = join(writeEnvironment({ bwrap: refusing }), 'bwrap');
  execFileSync('chmod', ['755', old]);
  const sandboxes = builder({ ENVHUB_BWRAP: old });
  expect(await sandboxes.status()).toMatchObject({ available: true, noImages: expect.stringContaining('0.11') });
  expect((await build(sandboxes, dockerfile(`FROM ${BASE}`))).error).toMatchObject({
    kind: 'platform',
    message: expect.stringContaining('0.11'),
  });
  const script = 'mkdir /app; echo >> /etc/passwd; id -un; head -c 9M /dev/zero > /app/big';
  for (const driver of [sandboxes, builder()]) {
    expect(await (await open(driver, { writableRoot: true })).say(script)).toMatch(/^root\n.*No space left/);
  }
  expect(await (await open(builder(), { writableRoot: true })).say('touch /usr/local/bin/mine /usr/bin/mine')).toMatch(
    /^[^\n]*\/usr\/bin\/mine.*Read-only[^\n]*\n$/,
  );
});

const FILES = Object.fromEntries(
  ['Dockerfile', 'image/Dockerfile', 'image/setup.sh', 'image/grade.py', 'image/key.txt', 'notes.txt'].map((path) => [
    path,
    path,
  ]),
);
const SCORED = {
  scoring: { rubric: [{ name: 's', type: 'script', file: 'image/grade.py' }] },
  withhold: ['image/key.txt'],
};

test.each([
  [{ dockerfile: 'Dockerfile' }, []],
  [{ dockerfile: 'image/Dockerfile' }, ['Dockerfile', 'setup.sh']],
  [{ dockerfile: 'Dockerfile', context: ['image', 'notes.txt'] }, ['image/Dockerfile', 'image/setup.sh', 'notes.txt']],
  [{ apt: ['jq'] }, []],
])('scoring and withheld files never enter the context of %j', (declaration, paths) => {
  expect(imageFrom(declaration, FILES, SCORED).context.map(({ path }) => path)).toEqual(paths);
});

test("every task's hidden tests stay out of the context too", () => {
  const rubric = [{ name: 't', type: 'tests', files: 'tasks/{id}/tests' }];
  const files = { 'tasks/Dockerfile': '', 'tasks/a/tests/test_a.py': '', 'tasks/a/start.py': '' };
  const image = imageFrom({ dockerfile: 'tasks/Dockerfile' }, files, {
    harness: { tools: [{ type: 'terminal' }] },
    scoring: { rubric },
  });
  expect(image.context.map(({ path }) => path)).toEqual(['Dockerfile', 'a/start.py']);
});

test('the key follows the owner, the declaration and the context, and nothing else', async () => {
  const keyWith = (files = {}, owner = 'ada') =>
    imageFrom({ dockerfile: 'image/Dockerfile' }, { ...FILES, ...files }, SCORED, owner).key();
  const changed = [keyWith({ 'image/setup.sh': '' }), keyWith({ 'image/Dockerfile': '' }), keyWith({}, 'bob')];
  const packages = [{ apt: ['a'] }, { pip: ['a'] }].map((declaration) => imageFrom(declaration).key());
  expect(new Set(await Promise.all([keyWith(), ...changed, ...packages])).size).toBe(6);
  expect(await keyWith({ 'notes.txt': '', 'image/grade.py': '' })).toBe(await keyWith());
});

test.each([
  {},
  { apt: ['-o=Dir=/x'] },
  { pip: ['a\nb'] },
  { apt: ['jq'], dockerfile: 'Dockerfile' },
  { dockerfile: '../x' },
])('the declaration %j is refused', (declaration) => expect(() => imageFrom(declaration)).toThrow(/image/));
