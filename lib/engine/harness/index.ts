import type { PartSpec } from '@/lib/core/manifest';
import type { OpenPart, Part, PartContext } from './part';
import { shellPart } from './shell';

const PARTS: { [Type in PartSpec['type']]: Part<Type> } = {
  shell: shellPart,
};

export function openPart(spec: PartSpec, context: PartContext): Promise<OpenPart> {
  return PARTS[spec.type](spec, context);
}
