// How attempts ended, for the operator: a count of each, and a line in the log for those that went wrong.
import { withoutQuote } from '@/lib/core/model';
import { excerpt } from '@/lib/core/text';
import { log } from '@/lib/infra/log';
import { metrics } from '@/lib/infra/metrics';
import { MAX_FAULTS, type Claim } from './lease';
import type { Ending } from './record';

export function idsOf({ runId, id, attempt }: Claim): { runId: string; rolloutId: string; attempt: number } {
  return { runId, rolloutId: id, attempt };
}

/** For an ending that was stored. */
export function noteEnding(claim: Claim, ending: Ending): void {
  const { rollouts, interruptions } = metrics();
  let outcome: string;
  if (ending.kind === 'scored') {
    outcome = ending.grade.passed ? 'passed' : 'failed';
    rollouts.inc({ outcome });
  } else if (ending.kind === 'errored' && (ending.errorKind !== 'platform' || claim.faults + 1 >= MAX_FAULTS)) {
    outcome = `${ending.errorKind}_error`;
    rollouts.inc({ outcome });
  } else {
    outcome = ending.kind === 'errored' ? 'fault' : ending.kind;
    interruptions.inc({ reason: outcome });
  }
  if ('message' in ending) {
    // An environment's error and a provider's own words can quote a hidden task, and logs are shipped to other systems.
    const quotes = ending.kind === 'errored' && ending.errorKind === 'environment';
    const cause = quotes ? undefined : excerpt(withoutQuote(ending.message), 500);
    log().info({ ...idsOf(claim), outcome, cause }, 'An attempt ended');
  } else if (log().isLevelEnabled('debug')) log().debug({ ...idsOf(claim), outcome }, 'An attempt ended');
}
