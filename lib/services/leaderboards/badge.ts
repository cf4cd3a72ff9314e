// A badge is pasted into public pages and kept by their proxies, so it is always made as a stranger would see the board.
import { makeBadge } from 'badge-maker';
import { ANONYMOUS } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import { formatPercent } from '@/lib/core/format';
import type { Ref } from '@/lib/core/names';
import type { Origin } from '@/lib/core/setup';
import { excerpt } from '@/lib/core/text';
import { pickSplit, resolveVersion } from '../registry/resolve';
import { rankBoard } from './ranking';

const CAVEATS: Partial<Record<Origin, string>> = {
  custom: ' (custom endpoint)',
  upload: ' (uploaded)',
  outside: ' (outside agent)',
};

export interface Badge {
  svg: string;
  /** False for a private environment as for an unknown one, whose badges are the same. */
  found: boolean;
}

export async function makeScoreBadge(
  ref: Ref,
  query: { split?: string | undefined; model?: string | undefined },
): Promise<Badge> {
  try {
    const version = await resolveVersion(ANONYMOUS, ref);
    const { name: split, tasks } = pickSplit(version, query.split);
    const { entries, uploads } = await rankBoard(ANONYMOUS, { versionId: version.id, split, tasks });
    const best = [...entries, ...uploads].find(({ model }) => query.model === undefined || model === query.model);
    const label = query.split ? `${version.name} ${split}` : version.name;
    if (!best) return { found: true, svg: makeBadge({ label, message: 'no ranked runs', color: 'lightgrey' }) };

    // XML has no way to write control characters or noncharacters, and one would break the whole image.
    const model = excerpt(best.model, 48).replace(/[\p{Cc}\uFFFE\uFFFF]/gu, ' ');
    const message = `${formatPercent(best.passRate)} ${model}${CAVEATS[best.origin] ?? ''}${best.settings.image ? ' (image substituted)' : ''}`;
    return {
      found: true,
      svg: makeBadge({ label, message, color: best.origin === 'verified' ? 'blue' : 'slategray' }),
    };
  } catch (error) {
    if (!(error instanceof HubError)) throw error;
    if (error.code === 'version_yanked') {
      return { found: true, svg: makeBadge({ label: ref.name, message: 'yanked', color: 'lightgrey' }) };
    }
    if (error.code === 'preparing') {
      return { found: true, svg: makeBadge({ label: ref.name, message: 'no ranked runs', color: 'lightgrey' }) };
    }
    if (error.code !== 'not_found') throw error;
    return { found: false, svg: makeBadge({ label: 'envhub', message: 'not found', color: 'lightgrey' }) };
  }
}
