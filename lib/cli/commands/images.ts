// image: show, follow, build and cancel a version's image.
import { setTimeout as sleep } from 'node:timers/promises';
import { Option, type Command } from 'commander';
import * as api from '@/lib/core/api/images';
import { HubError } from '@/lib/core/errors';
import { BUILD_LABELS, declarationLines, describeBuild } from '@/lib/core/image-text';
import { parseRef } from '@/lib/core/names';
import { isUnderWay } from '@/lib/core/under-way';
import { REF } from '../arguments';
import { call } from '../client';
import { print, printable, wantsJson } from '../output';
import { despiteOutage } from '../waiting';

const POLL_MS = 1000;

interface ImageOptions {
  build?: boolean;
  rebuild?: boolean;
  cancel?: boolean;
  follow?: boolean;
  task?: string;
}

function describe(image: api.ImageStatus): string {
  return [
    `${image.ref}${image.task ? `, task ${image.task}` : ''}: ${BUILD_LABELS[image.status]}. ${describeBuild(image)}`,
    ...declarationLines(image.declaration).map(([label, items]) => `  ${label}: ${items.join(', ')}`),
    ...(image.digest ? [`  Digest: ${image.digest}`] : []),
    ...(image.error ? [image.error] : []),
  ].join('\n');
}

/** Prints the log as it grows, and gives the last state with all of it. */
async function follow(first: api.ImageStatus): Promise<api.ImageStatus> {
  const { owner, name, version } = parseRef(first.ref);
  const read = (logFrom: number): Promise<api.ImageStatus> =>
    call(api.getImage, { params: { owner, name }, query: { version, task: first.task ?? undefined, logFrom } });
  let image = first;
  if (image.status === 'queued') process.stderr.write(`${describeBuild(image)}\n`);
  for (;;) {
    process.stderr.write(printable(image.log ?? ''));
    if (!isUnderWay(image)) return read(0);
    await sleep(POLL_MS);
    const next = await despiteOutage(() => read(image.logLength));
    image = next.build === image.build ? next : await read(0);
  }
}

async function showImage(ref: string, options: ImageOptions, command: Command): Promise<void> {
  const { owner, name, version } = parseRef(ref);
  const target = { params: { owner, name }, query: { version, task: options.task } };
  if (options.cancel) return print(command, await call(api.cancelImageBuild, target), describe);
  const building = options.build ?? options.rebuild;
  const first = await (building
    ? call(api.buildImage, { ...target, body: { rebuild: options.rebuild } })
    : call(api.getImage, target));
  if (!building && !options.follow) {
    if (!wantsJson(command)) process.stdout.write(printable(first.log ?? ''));
    return print(command, first, describe);
  }
  const image = await follow(first);
  if (image.status === 'failed') throw new HubError('image_failed', `The build failed. ${image.error ?? ''}`.trim());
  print(command, image, describe);
}

export function addImageCommands(program: Command): void {
  program
    .command('image')
    .description("show a version's image and its build log, or build it")
    .argument(...REF)
    .option('--task <id>', 'where each task has its own image (default: the first)')
    .option('--follow', 'print the log until the build ends')
    .option('--build', 'build it unless it is built, and follow')
    .option('--rebuild', 'build it again on a fresh base image, and follow')
    .addOption(new Option('--cancel', 'cancel its build').conflicts(['follow', 'build', 'rebuild']))
    .action(showImage);
}
