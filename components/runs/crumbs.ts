import type { RunSummary } from '@/lib/core/api/runs';
import { parseRef } from '@/lib/core/names';
import { environmentHref } from '../environment/links';
import type { Crumb } from '../ui/page';

export function runCrumbs({ id, environment, model }: RunSummary): Crumb[] {
  return [
    { href: environmentHref(parseRef(environment)), label: environment },
    { href: `/runs/${id}`, label: `Run of ${model}` },
  ];
}
