// How an image and its builds are worded, on pages and in the CLI alike.
import type { ImageStatus } from './api/images';
import { formatCount, formatSeconds, plural } from './format';
import type { ImageDeclaration } from './image-schema';

export const BUILD_LABELS: Record<ImageStatus['status'], string> = {
  unbuilt: 'Not built',
  queued: 'Queued',
  building: 'Building',
  ready: 'Ready',
  failed: 'Failed',
};

export function describeSubstitution(names: readonly string[]): string {
  return `Another image stood in for ${names.join(', ')}, so these scores may differ from those on the original.`;
}

export function imagePath(
  { owner, name, version }: { owner: string; name: string; version: string },
  task?: string | null,
): string {
  return `/images/${owner}/${name}?version=${encodeURIComponent(version)}${task ? `&task=${encodeURIComponent(task)}` : ''}`;
}

export function declarationLines({
  dockerfile,
  context,
  apt,
  pip,
  npm,
}: ImageDeclaration): [label: string, items: string[]][] {
  const lines = Object.entries({ Dockerfile: dockerfile ? [dockerfile] : [], Context: context, apt, pip, npm });
  return lines.flatMap(([label, items]): [string, string[]][] => (items?.length ? [[label, items]] : []));
}

export function describeBuild({ status, ahead, digest, bytes, startedAt, finishedAt }: ImageStatus): string {
  const meanwhile = digest ? 'Runs use the build before it.' : 'Runs wait for it.';
  if (status === 'unbuilt') return 'The next run builds it.';
  if (status === 'queued') return `It waits for ${ahead > 0 ? plural(ahead, 'other build') : 'a worker'}. ${meanwhile}`;
  if (status === 'building') return meanwhile;
  if (status === 'failed') return digest ? meanwhile : 'The next run tries again.';
  const size = `${formatCount(Math.ceil((bytes ?? 0) / 2 ** 20))} MB`;
  if (!startedAt || !finishedAt) return `${size}.`;
  return `${size}, built in ${formatSeconds((Date.parse(finishedAt) - Date.parse(startedAt)) / 1000)}.`;
}
