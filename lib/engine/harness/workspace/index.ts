import { isKept, type WorkspaceSpec } from '@/lib/core/parts/workspace';
import type { Parts } from '../part';
import { fileTools } from './file-tools';
import { watch } from './keep';
import { bashTool, openShell } from './shell';
import { capsOf, openAtStart } from './start';

export const openWorkspace: Parts<WorkspaceSpec> = async (specs, context) => {
  const declared = specs.find((each) => isKept(each));
  if (!declared) return openShell(context);
  const { sandbox, part: spec, network } = await openAtStart(declared, 'agent', context);
  try {
    const bash = bashTool(sandbox, { caps: capsOf(spec), workdir: spec.workdir, network });
    const leave = await watch(sandbox, spec, context.secrets);
    return { tools: [bash, ...fileTools(sandbox, spec.workdir)], leave, close: () => sandbox.close() };
  } catch (error) {
    await sandbox.close();
    throw error;
  }
};
