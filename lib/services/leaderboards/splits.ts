import type { Split } from '@/lib/core/api/registry';
import type { Row } from '@/lib/infra/db';
import { pickSplit, storedSplits } from '../registry/resolve';

/** The named or the default split of a Version row, without loading its manifest. */
export function splitOf({ version, splits }: Pick<Row.Version, 'version' | 'splits'>, name?: string): Split {
  return pickSplit({ ref: `Version ${version}`, splits: storedSplits(splits) }, name);
}
