// How growths are worded, on pages and in the CLI.
import type { Attempt, Gate, Growth, Variant } from './api/growths';
import { formatCount, formatUsd } from './format';

export const GATE_NAMES: Record<Gate, string> = {
  proposal: 'Proposal',
  duplicate: 'Duplicate',
  audit: 'Audit',
  agreement: 'Agreement',
  band: 'Band',
};

export function passesOf(attempts: readonly Attempt[]): number {
  return attempts.filter(({ passed }) => passed).length;
}

export function variantState({ status, gate }: Variant): string {
  if (gate === null) return 'Passed';
  return `${status === 'rejected' ? 'Stopped' : 'Waiting'} at ${gate}`;
}

export function spendingText({ costUsd, budgetUsd, tokens }: Growth): string {
  const cost = costUsd === null ? 'cost unknown' : formatUsd(costUsd);
  const budget = budgetUsd === null ? '' : ` of a ${formatUsd(budgetUsd)} budget`;
  return `${formatCount(tokens.input + tokens.output)} tokens, ${cost}${budget}`;
}
