// Where `image.dockerfile` is a template, each task has an image of its own, for its terminal and its tests.
import type { Definition, EnvironmentFile } from './definition';
import { digestOfBytes, hashedFiles, imageOf, keyOfRecipe, lazyKey } from './image';
import { isPerTask, type Image, type ImageFile, type Warming } from './image-schema';
import { MANIFEST_FILE, type Manifest } from './manifest';
import { namedPaths, pathsOfTask, sharedPaths } from './named-paths';
import { filledVariables, taskSettings } from './parts/task-settings';
import { listOf, TESTS_FOLDER } from './parts/workspace';
import type { TestsSpec } from './scorers/tests';
import { isUnder, taskPath, type OpenTask } from './templates';
import { lastSegment } from './text';

function renamed(file: EnvironmentFile, path: string): ImageFile {
  return { path, size: file.size, executable: file.executable, read: () => file.read() };
}

/** The files that templates name for a task: a file by its name, a folder's by their paths within it. Later ones win. */
export function namedFiles({ files }: Definition, templates: readonly string[], task: OpenTask): ImageFile[] {
  const found = templates
    .flatMap((template) => taskPath(template, task) ?? [])
    .flatMap((path) =>
      files
        .filter((file) => isUnder(path, file.path))
        .map((file) => renamed(file, file.path === path ? lastSegment(path) : file.path.slice(path.length + 1))),
    );
  return [...new Map(found.map((file) => [file.path, file])).values()];
}

/** Where a test script is in the sandbox. */
export function scriptPlace({ script = '', at = TESTS_FOLDER }: TestsSpec, task: OpenTask): string {
  return `${at}/${lastSegment(taskPath(script, task) ?? '')}`;
}

/** The Dockerfile's folder, with its slash, and which files of it a build may read: none that scores or solves. */
export function taskContext(manifest: Manifest, task: OpenTask): { folder: string; holds(path: string): boolean } {
  const dockerfile = taskPath(manifest.image?.dockerfile ?? '', task) ?? '';
  const folder = dockerfile.slice(0, dockerfile.lastIndexOf('/') + 1);
  const named = namedPaths(manifest).filter(({ role }) => role !== 'harness');
  const secret = [...sharedPaths(named), ...pathsOfTask(named, task)].map(({ path }) => path);
  secret.push(MANIFEST_FILE, ...(manifest.withhold ?? []));
  return { folder, holds: (path) => path.startsWith(folder) && !secret.some((each) => isUnder(each, path)) };
}

function warmingOf(definition: Definition, task: OpenTask): Warming | undefined {
  const { harness, scoring } = definition.manifest;
  const spec = scoring.rubric.filter((each) => each.type === 'tests').find(({ script }) => script);
  if (!spec?.script) return undefined;
  const { variables, testVariables, testSeconds = spec.seconds, workdir } = taskSettings(harness.tools, task);
  return {
    folder: spec.at ?? TESTS_FOLDER,
    files: namedFiles(definition, [...listOf(spec.files), spec.script], task),
    script: scriptPlace(spec, task),
    variables: filledVariables({ ...variables, ...testVariables }, {}, () => ''),
    workdir,
    seconds: testSeconds,
  };
}

function taskImage(definition: Definition, task: OpenTask): Image {
  const { manifest, files, owner = '', digest } = definition;
  const path = taskPath(manifest.image?.dockerfile ?? '', task) ?? manifest.image?.dockerfile;
  const { folder, holds } = taskContext(manifest, task);
  const dockerfile = files.find((file) => file.path === path);
  const context = files
    .filter((file) => holds(file.path))
    .map((file) => renamed(file, file.path.slice(folder.length)))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  const warming = warmingOf(definition, task);
  async function keyOf(): Promise<string> {
    const tests = warming && {
      ...warming,
      files: await hashedFiles(warming.files.toSorted((a, b) => (a.path < b.path ? -1 : 1))),
    };
    const recipe = dockerfile ? await digestOfBytes(await dockerfile.read()) : path;
    return keyOfRecipe(['task', owner, recipe, await hashedFiles(context), tests]);
  }
  return {
    declaration: { dockerfile: path },
    dockerfile,
    context,
    key: lazyKey(keyOf),
    task: {
      id: task.id,
      metadata: task.metadata,
      version: { owner, digest },
      seconds: taskSettings(manifest.harness.tools, task).buildSeconds,
      warming,
    },
  };
}

const images = new WeakMap<Definition, Map<string, Image>>();

/** The image of the task's terminal: its own, or else the environment's. */
export function imageFor(definition: Definition, task: OpenTask): Image | undefined {
  if (!isPerTask(definition.manifest.image)) return imageOf(definition);
  const known = images.get(definition) ?? new Map<string, Image>();
  images.set(definition, known);
  // An id is unique only within its split.
  const name = JSON.stringify([task.id, task.metadata]);
  const image = known.get(name) ?? taskImage(definition, task);
  known.set(name, image);
  return image;
}
