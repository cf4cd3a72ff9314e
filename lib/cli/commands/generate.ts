// generate and freeze: a generator's stream, from a hub or a folder, and a folder's frozen splits.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { copyFile, mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { drawQuerySchema, drawTasks, MAX_DRAW, type Draw, type DrawQuery } from '@/lib/core/api/stream';
import { HubError } from '@/lib/core/errors';
import { seedsOfDraw } from '@/lib/core/generator';
import { stringifyJson } from '@/lib/core/json';
import { MANIFEST_FILE } from '@/lib/core/manifest';
import { parseRef } from '@/lib/core/names';
import { call } from '../client';
import { isFolder } from '../is-folder';
import { integerOption } from '../options';
import { print, wantsJson } from '../output';

type Drawer = (query: DrawQuery) => Promise<Draw>;

interface Options {
  level?: number;
  seed?: number;
  count: number;
}

function hubDrawer(ref: string): Drawer {
  let { version, ...params } = parseRef(ref);
  return async (query) => {
    const draw = await call(drawTasks, { params, query: { ...query, version } });
    // A push in the middle of a long draw must not change its version.
    ({ version, ...params } = parseRef(draw.ref));
    return draw;
  };
}

async function folderDrawer(dir: string): Promise<Drawer> {
  const { generateTasks, generatorOf } = await import('@/lib/engine/generator');
  const { generatorContext } = await import('../local/frozen');
  const { generatorDefinition } = await import('@/lib/formats/bundle/frozen');
  const { openSource } = await import('./registry-author');
  const { bundle } = await openSource(dir);
  const generator = generatorOf(bundle.manifest);
  // Whoever has the files may read their errors.
  const definition = generatorDefinition({ ...bundle, manifest: { ...bundle.manifest, withhold: undefined } });
  const context = await generatorContext(dir);
  return async (query) => {
    const tasks = await generateTasks(definition, seedsOfDraw(generator, query), context);
    return { ref: dir, tasks, nextSeed: query.seed + tasks.length };
  };
}

async function generate(source: string, { count, ...options }: Options, command: Command): Promise<void> {
  if (count < 1) throw new HubError('invalid_request', '--count is a whole number from 1.');
  const read = drawQuerySchema.safeParse(options);
  if (!read.success) {
    throw new HubError(
      'invalid_request',
      read.error.issues.map(({ path, message }) => `--${String(path[0])}: ${message}`).join('\n'),
    );
  }
  const drawer = (await isFolder(source)) ? await folderDrawer(source) : hubDrawer(source);
  const json = wantsJson(command);
  const all: Draw = { ref: source, tasks: [], nextSeed: read.data.seed };
  for (let left = count; left > 0; left -= MAX_DRAW) {
    const { tasks, ...place } = await drawer({ ...read.data, seed: all.nextSeed, count: Math.min(left, MAX_DRAW) });
    Object.assign(all, place);
    if (json) all.tasks.push(...tasks);
    else if (!process.stdout.write(tasks.map((task) => `${stringifyJson(task)}\n`).join('')))
      await once(process.stdout, 'drain');
  }
  if (json) print(command, all, () => '');
}

async function freeze(dir: string, _options: object, command: Command): Promise<void> {
  const { freezeLocally } = await import('../local/frozen');
  const { readDataset } = await import('@/lib/formats/bundle/dataset');
  const { CHECKS, openSource } = await import('./registry-author');
  const { bundle: opened } = await openSource(dir);
  if (!Object.values(opened.manifest.dataset.splits).some((split) => split.generate)) {
    throw new HubError('invalid_request', `No split of ${dir} has \`generate\`, so there is nothing to freeze.`);
  }
  const { bundle, made } = await freezeLocally(opened, dir, randomBytes(32).toString('hex'));
  const [overwritten] = bundle.warnings.slice(opened.warnings.length);
  if (overwritten) {
    const message = 'No generator made this file, and freezing would replace it.';
    throw HubError.of('invalid_state', [{ file: overwritten.file, message, fix: 'Move or delete it first.' }]);
  }
  await readDataset(bundle, CHECKS);
  const root = dirname(bundle.files.find(({ path }) => path === MANIFEST_FILE)?.location ?? join(dir, MANIFEST_FILE));
  for (const { path, location } of made) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await copyFile(location, join(root, path));
  }
  print(command, { written: made.map(({ path }) => path) }, ({ written }) =>
    written.length > 0 ? `Wrote ${written.join(', ')}.` : 'The frozen splits are up to date.',
  );
}

export function addGenerateCommands(program: Command): void {
  program
    .command('generate')
    .description("draw training tasks from an environment's generator, as JSON lines")
    .argument('<source>', 'owner/name[@version], or ./folder')
    .option('--level <n>', 'from 1 (default: the levels take turns)', integerOption)
    .option('--seed <n>', 'of the first task; the others count up (default: 0)', integerOption)
    .option('--count <n>', 'how many', integerOption, 10)
    .action(generate);
  program
    .command('freeze')
    .description("write a folder's generated splits into it, so that it can be published without a sandbox")
    .argument('[dir]', "the environment's folder", '.')
    .action(freeze);
}
