// Notes how the servers that an agent leaves listening were started, so that grading can start them again.
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { tryJson } from '@/lib/core/json';
import { LEFT, serverSchema, type LeftServer } from '@/lib/core/left';
import { SANDBOX_PATHS, type Sandbox } from '@/lib/core/sandbox';
import { textArtifact, type Artifact } from '../../artifacts';
import { awakeMs } from '../../clock';
import { redacted } from '../../redact';
import type { PartContext } from '../part';
import { shown } from './shell';

export const POLL_MS = 200;
const YOUNG_SECONDS = 10;
const MAX_SERVERS = 16;
/** Of a list that the agent may have forged, which is searched in the worker. */
const MAX_PROCESSES = 1024;
const MAX_CHARACTERS = 2 ** 21;
const MAX_PORTS = 64;
/** Such a parent only ran a command line. Starting it again would repeat all else that the line did. */
const TERMINALS = /^((ba|da|z)?sh|tmux.*|screen|.*\.sh)$/i;

const processSchema = serverSchema.extend({ pid: z.int(), parent: z.int(), seconds: z.int(), name: z.string() });
type Process = z.infer<typeof processSchema>;

/** None in an image without perl. `printed` is the end of what background processes said since the last command. */
export async function processesIn(sandbox: Sandbox): Promise<{ processes: Process[]; printed: string }> {
  const argv = ['env', 'PERL_BADLANG=0', 'perl', `${SANDBOX_PATHS.runners}/processes.pl`];
  const { report, output } = await sandbox.run({ argv, input: '', seconds: 30, outputBytes: 2000, reports: true });
  const processes = report
    .slice(0, MAX_CHARACTERS)
    .split('\n', MAX_PROCESSES)
    .flatMap((line) => processSchema.safeParse(tryJson(line)).data ?? []);
  return { processes, printed: shown(output) };
}

/** The agent's programs, each the topmost of its processes, such as gunicorn above its workers, with the ports of all. */
function programsAmong(processes: readonly Process[], atStart: readonly Process[]): Process[] {
  const byPid = new Map(processes.map((each) => [each.pid, each]));
  const old = { pids: new Set(atStart.map(({ pid }) => pid)), ports: new Set(atStart.flatMap(({ ports }) => ports)) };
  const found = new Map<Process, number[]>();
  for (const each of processes) {
    // The agent may have forged the list, and with it a circle of parents.
    const line = new Set([each]);
    for (const { parent } of line) if (parent > 1) line.add(byPid.get(parent) ?? each);
    const ancestry = [...line];
    if (ancestry.some(({ pid }) => old.pids.has(pid))) continue;
    const top = ancestry.find((_, at) => TERMINALS.test(ancestry[at + 1]?.name ?? 'sh')) ?? each;
    const ports = new Set([...(found.get(top) ?? []), ...each.ports.filter((port) => !old.ports.has(port))]);
    found.set(top, [...ports].slice(0, MAX_PORTS));
  }
  return [...found].map(([top, ports]) => ({ ...top, ports }));
}

/** An agent may stop right after it has started a server, so a young program is given the time to listen. */
async function serversIn(sandbox: Sandbox, atStart: readonly Process[]): Promise<LeftServer[]> {
  for (const until = awakeMs() + YOUNG_SECONDS * 1000; ; await sleep(POLL_MS)) {
    const programs = programsAmong((await processesIn(sandbox)).processes, atStart);
    const starting = programs.some(
      ({ ports, seconds, name }) => ports.length === 0 && seconds < YOUNG_SECONDS && !TERMINALS.test(name),
    );
    if (starting && awakeMs() < until) continue;
    const listening = programs.filter(({ ports }) => ports.length > 0).slice(0, MAX_SERVERS);
    return listening.map(({ ports, folder, command, variables }) => ({ ports, folder, command, variables }));
  }
}

/** Notes the start. What it returns must be called before the agent's processes are ended. */
export async function watchServers(
  sandbox: Sandbox,
  secrets: PartContext['secrets'],
): Promise<() => Promise<Artifact[]>> {
  const { processes: atStart } = await processesIn(sandbox);
  return async () => {
    const servers = (await serversIn(sandbox, atStart)).map((server) => ({
      ...redacted(server, secrets),
      // The task's own variables are set again anyway.
      variables: server.variables.filter(
        (variable) => variable.includes('=') && redacted(variable, secrets) === variable,
      ),
    }));
    return servers.length > 0 ? [textArtifact(LEFT.servers, JSON.stringify(servers))] : [];
  };
}
