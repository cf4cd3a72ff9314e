// Everything that is installed, generated or built, and what each part is made from.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { bundle } from './bundle.mjs';
import { ensureDependencies } from './dependencies.mjs';
import { ROOT, run, whenStale } from './step.mjs';
import { buildWeb } from './web.mjs';

const SCHEMA = ['package-lock.json', 'prisma/schema.prisma', 'prisma/models'];
const LIBRARY = [...SCHEMA, 'package.json', 'tsconfig.json', 'scripts/setup', 'lib', '!lib/infra/generated'];
/** The import rules keep these out of the web app, whose build is the slow one. */
const NOT_IN_WEB = ['!lib/cli', '!lib/launcher'];

/**
 * @param {string} name
 * @param {string} entry
 */
function bundled(name, entry) {
  return { sources: [...LIBRARY, 'workers'], output: `dist/${name}.mjs`, make: () => bundle(name, entry) };
}

const PARTS = {
  prisma: {
    sources: SCHEMA,
    output: 'lib/infra/generated/client.ts',
    make: () => run(process.execPath, ['scripts/generate.mjs'], { quiet: true }),
  },
  cli: bundled('cli', 'lib/cli/main.ts'),
  launcher: bundled('launcher', 'lib/launcher/main.ts'),
  'setup-link': bundled('setup-link', 'lib/launcher/setup-link.ts'),
  reseal: bundled('reseal', 'lib/launcher/reseal.ts'),
  front: bundled('front', 'workers/front.ts'),
  'web-cluster': bundled('web-cluster', 'workers/web-cluster.ts'),
  worker: bundled('worker', 'workers/main.ts'),
  'test-programs': bundled('test-programs', 'lib/launcher/test-programs.ts'),
  web: {
    sources: [
      ...LIBRARY,
      ...NOT_IN_WEB,
      'app',
      'components',
      'public',
      'instrumentation.ts',
      'next.config.mjs',
      'postcss.config.mjs',
      'instrumentation-client.ts',
    ],
    output: 'dist/web/server.js',
    make: buildWeb,
  },
};

/** @typedef {keyof typeof PARTS} Part */

/** @type {Part[]} */
export const EVERYTHING = [
  'prisma',
  'cli',
  'launcher',
  'setup-link',
  'reseal',
  'front',
  'web-cluster',
  'worker',
  'web',
];

/**
 * Brings the dependencies and then these parts up to date, in order.
 * @param {Part[]} parts
 * @returns {Promise<void>}
 */
export async function setUp(parts) {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    throw new Error(`Envhub needs Node.js 20.19 or later, and this is ${process.version}.`);
  }
  // A package or an image comes built, and without the lock file.
  if (!existsSync(join(ROOT, 'package-lock.json'))) return;
  await ensureDependencies();
  for (const name of parts) await whenStale({ name, ...PARTS[name] });
}
