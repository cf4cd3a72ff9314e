// The images that builds start from. Each is fetched once, and the operator may name another source for it.
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import { messageOf } from '@/lib/core/errors';
import type { BuildOptions } from '@/lib/core/image-schema';
import { RolloutError } from '@/lib/core/outcome';
import { targetOf } from '@/lib/infra/addresses';
import { entryOf, type EgressRules } from '../network/egress';
import { entriesOf } from './archive';
import { imageConfigSchema, parseReference, pull } from './registry';
import type { ImageConfig, Shelf, Shelved } from './shelf';

export interface BaseSources {
  shelf: Shelf;
  map: readonly { from: string; to: string }[];
  rules(): EgressRules;
}

function canonical(name: string): string {
  const { registry, repository, version } = parseReference(name);
  return `${registry.host}/${repository} ${version}`;
}

/** What the operator has put in the name's place: an archive's path, or another image. A tag's entry serves its digests too. */
export function mappedSource(name: string, map: BaseSources['map']): string | undefined {
  const entryFor = (wanted: string): string | undefined =>
    map.find(({ from }) => canonical(from) === canonical(wanted))?.to;
  return entryFor(name) ?? entryFor(name.replace(/(?<=:[\w.-]+)@sha256:\w+$/, ''));
}

/** An archive has no ENV or WORKDIR, so they may lie beside it, as `docker inspect` prints an image's Config. */
async function configBeside(archive: string): Promise<ImageConfig> {
  const text = await readFile(`${archive}.json`, 'utf8').catch(() => '{}');
  try {
    return imageConfigSchema.parse(JSON.parse(text.trim()));
  } catch {
    throw new RolloutError(
      'platform',
      "The .json file beside an archive of ENVHUB_IMAGE_MAP is not an image's Config.",
    );
  }
}

async function fetchBase(name: string, { shelf, map, rules }: BaseSources, options: BuildOptions): Promise<Shelved> {
  if (/:\/\/|@.*\//.test(name)) throw new Error('That is not the name of an image.');
  const mapped = mappedSource(name, map);
  const file = mapped && isAbsolute(mapped) ? mapped : undefined;
  const changed = file && (await stat(file).catch(() => null))?.mtimeMs;
  if (file && !changed)
    throw new RolloutError('platform', `The archive that ENVHUB_IMAGE_MAP gives for ${name} is missing.`);
  const beside = file ? await configBeside(file) : undefined;
  const key = createHash('sha256')
    .update(JSON.stringify(['base', mapped ?? canonical(name), changed, ...(beside ? [beside] : [])]))
    .digest('hex');
  const known = options.fresh && !file ? null : await shelf.find(key);
  if (known) return known;

  let stored: Shelved;
  if (file && beside) {
    const archive = createReadStream(file, { highWaterMark: 2 ** 20, signal: options.signal });
    stored = await shelf.store(entriesOf(archive), beside);
  } else {
    const reference = parseReference(mapped ?? name);
    const given = rules();
    const hosts = [...given.hosts, ...(mapped ? [entryOf(targetOf(reference.registry))] : [])];
    const { entries, config } = await pull(reference, { ...given, hosts }, options);
    stored = await shelf.store(entries, config);
  }
  await shelf.name(key, stored);
  return stored;
}

export async function baseImage(name: string, sources: BaseSources, options: BuildOptions): Promise<Shelved> {
  try {
    return await fetchBase(name, sources, options);
  } catch (error) {
    if (error instanceof RolloutError) throw error;
    const cause =
      error instanceof Error && 'code' in error ? `It failed with ${String(error.code)}.` : messageOf(error);
    const fix = "The hub's operator can name another source for it in ENVHUB_IMAGE_MAP.";
    throw new RolloutError('environment', `The image ${name} could not be fetched. ${cause} ${fix}`, { cause: error });
  }
}
