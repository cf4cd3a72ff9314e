import { HubError, type ErrorCode, type Problem } from '@/lib/core/errors';
import { LIMITS } from './limits';

/** Gathers faults so that one refusal can name several, and stops the reading once there are enough. */
export class Faults {
  private readonly problems: Problem[] = [];

  constructor(private readonly code: ErrorCode) {}

  get count(): number {
    return this.problems.length;
  }

  add(...problems: Problem[]): void {
    this.problems.push(...problems);
    if (this.count >= LIMITS.problems) this.refuseIfAny();
  }

  /** Takes in a refusal of the same kind, so that reading can go on with the next file. Throws anything else. */
  absorb(error: unknown): void {
    if (this.count >= LIMITS.problems || !(error instanceof HubError) || error.code !== this.code) throw error;
    this.add(...error.problems);
  }

  refuseIfAny(): void {
    if (this.count > 0) throw HubError.of(this.code, this.problems.slice(0, LIMITS.problems));
  }
}

/** Whatever else a reader throws means a damaged file. An error of the disk has a system call, and is the hub's fault. */
export function isAttributed(error: unknown): boolean {
  return error instanceof HubError || (error instanceof Error && 'syscall' in error);
}
