// What an episode of the shop-admin starter costs: its reset, its steps and its memory. A bare Chromium that prints a
// blank page takes turns with it, so that whatever else the machine does falls on both.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createSandboxes, localOptions } from '@/lib/adapters/sandboxes';
import { loadAllSplits } from '@/lib/cli/local/folder';
import { table } from '@/lib/cli/output';
import type { Task } from '@/lib/core/task';
import { memoryArtifacts } from '@/lib/engine/artifacts';
import { driveReference } from '@/lib/engine/drivers/reference';
import { Episode } from '@/lib/engine/episode';
import { grade } from '@/lib/engine/grade';
import { memoryJournal } from '@/lib/engine/journal';
import { CHROMIUM, findProgram } from '@/lib/launcher/programs';
import { sandboxSettings } from '@/lib/launcher/sandbox-programs';
import { childrenOf, cpuMsOf, familyOf, memoryOf } from './processes';
import { median } from './quantiles';

const FOLDER = join(import.meta.dirname, '../environments/shop-admin');
const TOGETHER = 4;
const BARE = [
  ...['--headless', '--no-sandbox', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync'],
  ...['--disable-background-networking', '--disable-component-update', '--host-resolver-rules=MAP * ~NOTFOUND'],
  ...['--dump-dom', 'about:blank'],
];

/** Of all that this process has started and that still runs. Pss divides shared pages among those who share them. */
function descendants(): { megabytes: number; cpuMs: number } {
  const children = childrenOf(process.pid);
  const bytes = children.flatMap(familyOf).reduce((sum, pid) => sum + memoryOf(pid, 'smaps_rollup', 'Pss'), 0);
  return { megabytes: bytes / 1e6, cpuMs: children.reduce((sum, pid) => sum + cpuMsOf(pid), 0) };
}

export async function benchBrowser(rounds = 10): Promise<string> {
  const sandboxes = createSandboxes(
    localOptions({ ...process.env, ...sandboxSettings(process.env), ENVHUB_SANDBOX: 'bubblewrap' }),
  );
  const status = await sandboxes.status();
  const chromium = findProgram(CHROMIUM);
  if (!status.available) throw new Error(status.reason);
  if (status.noBrowser || !chromium) throw new Error(status.noBrowser ?? 'Chromium was not found.');
  const { definition, tasks } = await loadAllSplits(FOLDER);
  const context = {
    definition,
    sandboxes,
    secrets: {},
    artifacts: memoryArtifacts(),
    signal: new AbortController().signal,
  };
  const open = (task: Task, journal = memoryJournal()): Promise<Episode> =>
    Episode.open({ ...context, harness: definition.manifest.harness, task, journal });

  const seen = { bare: new Array<number>(), reset: new Array<number>(), step: new Array<number>() };
  const cost = { reset: new Array<number>(), episode: new Array<number>(), memory: new Array<number>() };
  const chosen = tasks.filter((_, at) => at % Math.ceil(tasks.length / rounds) === 0).map(({ task }) => task);
  for (const task of chosen) {
    const bare = performance.now();
    await promisify(execFile)(chromium, BARE);
    seen.bare.push(performance.now() - bare);

    const [journal, before, started] = [memoryJournal(), descendants(), performance.now()];
    const episode = await open(task, journal);
    try {
      seen.reset.push(performance.now() - started);
      cost.reset.push(descendants().cpuMs - before.cpuMs);
      await driveReference(episode, definition, task);
      const after = descendants();
      cost.episode.push(after.cpuMs - before.cpuMs);
      cost.memory.push(after.megabytes - before.megabytes);
      await episode.finish();
    } finally {
      await episode.close();
    }
    seen.step.push(
      ...journal.events.flatMap((event) =>
        event.type === 'message' && event.message.role === 'tool' ? (event.ms ?? []) : [],
      ),
    );
    const { passed } = await grade(task, journal.events, { ...context, judge: null });
    if (!passed) throw new Error(`The reference failed ${task.id}.`);
  }

  const idle = descendants().megabytes;
  const episodes = await Promise.all(tasks.slice(0, TOGETHER).map(({ task }) => open(task)));
  const shared = (descendants().megabytes - idle) / TOGETHER;
  await Promise.all(episodes.map((episode) => episode.close()));

  const ms = (values: number[]): string => `${Math.round(median(values))} ms`;
  const timed = (values: number[]): string[] => [ms(values), `${(median(values) / median(seen.bare)).toFixed(1)}×`];
  const rows = [
    ['Bare Chromium, a blank page', ...timed(seen.bare)],
    ['Reset, to the first observation', ...timed(seen.reset)],
    ['One step, with its screenshot', ...timed(seen.step)],
    ['CPU of a reset', ms(cost.reset), ''],
    ['CPU of a whole episode', ms(cost.episode), ''],
    ['Memory of one episode, at its end', `${Math.round(median(cost.memory))} MB`, ''],
    [`Memory of each of ${TOGETHER}, after reset`, `${Math.round(shared)} MB`, ''],
  ];
  return `A browser: ${chosen.length} tasks of shop-admin, by its reference\n${table(['', 'MEDIAN', 'OF BARE CHROMIUM'], rows)}`;
}
