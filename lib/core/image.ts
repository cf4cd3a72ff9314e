// An image is named by what goes into it, so equal ones are built once, whichever of an owner's versions declare
// them. Owners share none, so that nobody's rebuild can move another's scores.
import type { Definition } from './definition';
import { isPerTask, type Image, type ImageDeclaration, type ImageFile } from './image-schema';

import { MANIFEST_FILE } from './manifest';
import { namedPaths } from './named-paths';
import { ownsLoop } from './package';
import { pythonRecipe } from './package-image';
import { isTemplate, isUnder } from './templates';

export type { Image };

export async function digestOfBytes(content: Uint8Array): Promise<string> {
  const digest = await crypto.subtle.digest('SHA-256', new Uint8Array(content));
  return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** Works a key out once. A failure is not kept, since files that could not be read may be there the next time. */
export function lazyKey(make: () => Promise<string>): Image['key'] {
  let key: Promise<string> | undefined;
  return () =>
    (key ??= make().catch((error: unknown) => {
      key = undefined;
      throw error;
    }));
}

export async function hashedFiles(files: readonly ImageFile[]): Promise<unknown[]> {
  const list = [];
  for (const file of files) list.push([file.path, file.executable, await digestOfBytes(await file.read())]);
  return list;
}

export function keyOfRecipe(recipe: unknown[]): Promise<string> {
  return digestOfBytes(new TextEncoder().encode(JSON.stringify(recipe)));
}

async function keyOf({ declaration, dockerfile, context }: Omit<Image, 'key'>, owner = ''): Promise<string> {
  const files = await hashedFiles(context);
  const { apt = [], pip = [], npm = [] } = declaration;
  const recipe = [
    owner,
    apt,
    pip,
    npm,
    dockerfile ? await digestOfBytes(await dockerfile.read()) : declaration.dockerfile,
    files,
  ];
  return keyOfRecipe(recipe);
}

/** Whether `file` is, or lies in, what the template names for any task. A column's value may hold slashes. */
function fits(template: string, file: string): boolean {
  const [start = '', ...pieces] = template.split(/\{[^{}]+\}/);
  if (pieces.length === 0) return isUnder(template, file);
  if (!file.startsWith(start)) return false;
  let at = start.length;
  return pieces.every((piece) => {
    const found = `${file}/`.indexOf(piece, at + 1);
    at = found + piece.length;
    return found >= 0;
  });
}

/**
 * A Dockerfile beside the manifest gets nothing unasked. Whatever scores or solves a task, or is withheld, stays out even when its
 * folder is named, since an agent can read the whole image. The definition has no dataset files to begin with.
 */
function contextOf({ manifest, files }: Definition, { dockerfile = '', context }: ImageDeclaration): ImageFile[] {
  const folder = context ? '' : dockerfile.slice(0, dockerfile.lastIndexOf('/') + 1);
  const wanted = context ?? (folder ? [folder.slice(0, -1)] : []);
  const secret = namedPaths(manifest).flatMap(({ role, path }) => (role === 'harness' ? [] : path));
  secret.push(...(manifest.withhold ?? []));
  // A bare {column} could be any file, so it leaves out all but those that `context` names one by one.
  const withheld = (file: string): boolean =>
    file === MANIFEST_FILE || secret.some((path) => fits(path, file) && !(isTemplate(path) && wanted.includes(file)));
  return files
    .filter(({ path }) => wanted.some((each) => isUnder(each, path)) && !withheld(path))
    .map((file) => ({ ...file, path: file.path.slice(folder.length), read: () => file.read() }))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** A build's log repeats the Dockerfile, and so is withheld with it. */
export function withholdsDockerfile({ image, package: spec, withhold = [] }: Definition['manifest']): boolean {
  // A traceback can quote any of a package's files.
  if (spec) return withhold.length > 0;
  return withhold.some((path) => isUnder(path, image?.dockerfile ?? ''));
}

const images = new WeakMap<Definition, Image>();

/** The digest covers every file, the manifest among them. */
function packageImage(definition: Definition): Image | undefined {
  const { manifest, digest, owner = '' } = definition;
  const python = pythonRecipe(definition);
  if (!python || !manifest.package) return undefined;
  const key = (): Promise<string> => keyOfRecipe([owner, 'package', digest]);
  // A server may run an agent's code, which must not find what scores or solves a task.
  const secret = ownsLoop(manifest) ? [] : namedPaths(manifest).filter(({ role }) => role !== 'harness');
  const context = definition.files.filter((file) => !secret.some(({ path }) => fits(path, file.path)));
  return { python, declaration: { pip: [manifest.package.name] }, dockerfile: undefined, context, key };
}

/** Undefined where the environment runs on the default root, and where each task has its own: see `imageFor`. */
export function imageOf(definition: Definition): Image | undefined {
  const declaration = definition.manifest.image;
  if (!declaration) return packageImage(definition);
  if (isPerTask(declaration)) return undefined;
  const known = images.get(definition);
  if (known) return known;
  const dockerfile = definition.files.find(({ path }) => path === declaration.dockerfile);
  const parts = { declaration, dockerfile, context: contextOf(definition, declaration) };
  const image = { ...parts, key: lazyKey(() => keyOf(parts, definition.owner)) };
  images.set(definition, image);
  return image;
}
