import { createSandboxes, type SandboxOptions } from '@/lib/adapters/sandboxes';

/** A driver that needs no hub, on the programs that `npm test` found or installed. */
export function testSandboxes(options: Partial<SandboxOptions> = {}) {
  return createSandboxes({ bwrap: process.env.ENVHUB_BWRAP || undefined, path: process.env.PATH, ...options });
}
