// Runs in a network namespace that holds only loopback, so that no fuzzed URL can lead anywhere: a hub, the world of
// the access walk, and schemathesis. It writes what it found to FUZZ_FOLDER.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { OPERATIONS } from '@/lib/core/api';
import { getAccount, updateUser } from '@/lib/core/api/accounts';
import { API_ROOT } from '@/lib/core/api/operation';
import { scopeSchema } from '@/lib/core/caller';
import { openApiDocument } from '@/lib/http/openapi';
import { spawnHub } from '@/lib/launcher/spawn';
import { ROOT, routeOf, servedRoutes } from '../../e2e/access/routes';
import type { Row } from '../../e2e/access/row';
import { buildWorld, type World } from '../../e2e/access/world';
import { clientFor, type Client } from '../../support/client';

const {
  FUZZ_FOLDER: folder = '',
  FUZZ_BIN: bin = '',
  FUZZ_SEED: seed = '',
  FUZZ_EXAMPLES: examples = '',
} = process.env;
/** The long form also tries every boundary of every field. */
const phases = Number(examples) >= 20 ? 'coverage,fuzzing' : 'fuzzing';
const CHECKS =
  'not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,response_headers_conformance';
/** What would leave no room, or nothing to look at, for the requests after it. */
const LAST = /^(setDefaultQuotas|setQuotas|takeDown|publishDraft)$/;

async function accessRows(): Promise<Row[]> {
  const access = join(ROOT, 'tests/e2e/access');
  const modules: object[] = await Promise.all(readdirSync(access).map((file) => import(join(access, file))));
  const rows: Row[] = modules.flatMap(Object.values).flatMap((value) => (value?.[0]?.request ? value : []));
  // Those that succeed come first.
  return rows.sort((a, b) => Math.min(...a.statuses) - Math.min(...b.statuses));
}

/** By operation, the requests that the access walk makes of it. */
async function realRequests({ facts }: World) {
  const fill = (text: string) => text.replace(/\{(\w+)\}/g, (_, key: string) => facts[key] ?? facts.owner!);
  const [rows, routes] = [await accessRows(), servedRoutes()];
  const entries = OPERATIONS.map(({ op: { method, path } }) => {
    const route = `${method} ${API_ROOT}${path.replace(/\{(\w+)\}/g, '[$1]')}`;
    const pattern = new RegExp(path.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)'));
    const requests = rows
      .filter(({ request }) => request.startsWith(`${method} ${API_ROOT}`))
      .filter(({ request }) => pattern.test(request) && routeOf(request, routes) === route)
      .map(({ request, body }) => {
        const url = new URL(fill(request.split(' ')[1]!), 'http://hub');
        const params = { ...pattern.exec(url.pathname.slice(API_ROOT.length))?.groups };
        const sent = typeof body === 'object' ? JSON.parse(fill(JSON.stringify(body))) : null;
        return { params, query: Object.fromEntries(url.searchParams), body: sent };
      });
    return [`${method} ${API_ROOT}${path}`, requests];
  });
  return Object.fromEntries(entries);
}

/** A token of the world's maintainer, who becomes an admin: not even an admin sees other people's drafts and models. */
async function promoted({ url, visitors: { maintainer } }: World, admin: Client): Promise<string> {
  await admin.api(updateUser, { params: { name: maintainer.name }, body: { admin: true } });
  const body = JSON.stringify({ name: 'fuzz', scopes: scopeSchema.options });
  const reply = await fetch(`${url}${API_ROOT}/tokens`, {
    method: 'POST',
    headers: { cookie: maintainer.cookie! },
    body,
  });
  return (await reply.json()).token;
}

async function fuzz(url: string, token: string | null, ids: string[], count: string): Promise<boolean> {
  const args = [
    ...['--no-color', 'run', 'openapi.json', '--url', url, '--checks', CHECKS, '--seed', seed],
    ...[
      '--phases',
      token ? phases : 'fuzzing',
      '--max-examples',
      count,
      '--generation-database',
      'none',
      '--no-shrink',
    ],
    ...['--suppress-health-check', 'all', '--warnings', 'off', '--request-timeout', '60', '--continue-on-failure'],
    ...[
      '--include-operation-id-regex',
      `^(${ids.join('|')})$`,
      ...(token ? ['-H', `Authorization: Bearer ${token}`] : []),
    ],
  ];
  const hooks = { SCHEMATHESIS_HOOKS: join(import.meta.dirname, 'hooks.py'), PYTHONDONTWRITEBYTECODE: '1' };
  const env = { ...process.env, ...hooks, FUZZ_CALLER: token ? 'admin' : 'anonymous' };
  // The script's first line names the folder where it was installed, which a moved checkout no longer has.
  const child = spawn(join(bin, 'python'), [join(bin, 'schemathesis'), ...args], {
    cwd: folder,
    env,
    stdio: 'inherit',
  });
  const [code] = await once(child, 'close');
  return code === 0;
}

if (Object.keys(networkInterfaces()).join() !== 'lo') throw new Error('This may run only where there is no network.');

const settings = {
  ENVHUB_SIGNUP: 'open',
  ENVHUB_ALLOWED_HOSTS: '127.0.0.1',
  ENVHUB_STARTERS: 'none',
  ENVHUB_AUDITS: 'read',
};
const hub = await spawnHub({ env: { ...settings, ENVHUB_RATE_SIGN_IN: '0', ENVHUB_HF_URL: 'http://127.0.0.1:9' } });
try {
  const admin = clientFor({ url: hub.url, token: hub.adminToken });
  const world = await buildWorld(hub.url, admin);
  const token = await promoted(world, admin);
  writeFileSync(join(folder, 'openapi.json'), JSON.stringify(openApiDocument()));
  writeFileSync(join(folder, 'examples.json'), JSON.stringify(await realRequests(world)));
  const ids = (wanted: (each: (typeof OPERATIONS)[number]) => boolean) => OPERATIONS.filter(wanted).map(({ id }) => id);
  const [first, last] = [false, true].map((late) =>
    ids(({ id, op }) => late === (op.method === 'DELETE' || LAST.test(id))),
  );
  // Whatever needs a token refuses an anonymous caller before it reads anything else.
  const passed = [
    await fuzz(
      hub.url,
      null,
      ids(({ op }) => op.scope === null),
      String(Math.ceil(Number(examples) / 2)),
    ),
    await fuzz(hub.url, token, first!, examples),
    await clientFor({ url: hub.url, token }).api(getAccount).then(Boolean),
    await fuzz(hub.url, token, last!, examples),
  ];
  process.exitCode = passed.every(Boolean) ? 0 : 1;
  await world.stop();
} finally {
  await hub.stop();
  writeFileSync(join(folder, 'hub.log'), hub.output());
}
