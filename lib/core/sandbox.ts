// The only place where publishers' and agents' code runs.
import { z } from 'zod';

export const sandboxStatusSchema = z.discriminatedUnion('available', [
  z.object({
    available: z.literal(true),
    driver: z.string(),
    limits: z.enum(['cgroups', 'rlimits']).describe('What enforces the caps.'),
    runtimes: z.array(z.enum(['python', 'node', 'bash'])),
  }),
  z.object({ available: z.literal(false), reason: z.string().describe('Why not, and how to fix it.') }),
]);
export type SandboxStatus = z.infer<typeof sandboxStatusSchema>;

export interface SandboxDriver {
  status(): Promise<SandboxStatus>;
}
