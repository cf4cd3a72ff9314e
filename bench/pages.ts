// Pages and their API routes under ten readers, with 5,000 environments and a million rollouts and with a tenth of that.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { table } from '@/lib/cli/output';
import { formatCount } from '@/lib/core/format';
import { freePort } from '@/lib/launcher/ports';
import { spawnHub } from '@/lib/launcher/spawn';
import { checkFigures, checkIndex, checkScores, readHeaviest } from './pages-check';
import { planHub } from './pages-plan';
import { newSession, read, READERS, type Reading } from './pages-readers';
import { seedHub } from './pages-seed';
import { visitsOf } from './pages-visits';
import type { Bench } from './part';
import { cpuMsOf, memoryOf } from './processes';

const TARGET = { ms: 200, ratio: 2 };
/** `warming` is for each web process. */
const SECONDS = { warming: 30, page: 4, route: 1.5, pausing: 30 };
const PAUSE_MS = 250;

interface Spread {
  reads: number;
  p50: number;
  p95: number;
}

interface Measured {
  environments: number;
  rollouts: number;
  backToBack: Record<string, Spread & { webCpuMs: number }>;
  /** The same, with two web processes. */
  backToBackOfTwo: Measured['backToBack'];
  webMegabytes: number;
  pausing: Record<string, Spread>;
  firstEver: Record<string, number>;
  afterRestart: Record<string, number>;
}

function spreadOf(times: number[] = []): Spread {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share: number): number => sorted[Math.ceil(share * sorted.length) - 1] ?? NaN;
  return { reads: times.length, p50: at(0.5), p95: at(0.95) };
}

async function measure(share: number, baseUrl: string): Promise<Measured> {
  const plan = planHub(share);
  const dataDir = mkdtempSync(join(tmpdir(), 'envhub-bench-'));
  const env = {
    ...{ ENVHUB_DATA_DIR: dataDir, PORT: String(await freePort()), ENVHUB_STARTERS: 'none' },
    // Five anonymous readers share one address. Their requests are still counted.
    ENVHUB_RATE_ANONYMOUS: '1000000',
  };
  let hub = await spawnHub({ env });
  try {
    const cookies: string[] = [];
    for (const owner of plan.owners.slice(0, READERS / 2)) cookies.push(await newSession(hub.url, owner));
    await seedHub(hub, plan, baseUrl);
    await checkIndex(hub);
    const firstEver = Object.fromEntries(await readHeaviest(hub.url, plan));
    await checkScores(hub, plan);
    await checkFigures(hub.url, plan);

    await hub.stop();
    hub = await spawnHub({ env });
    const afterRestart = Object.fromEntries(await readHeaviest(hub.url, plan));
    await checkFigures(hub.url, plan);

    const visits = visitsOf(plan);
    let seed = 0;
    const readers = (reading: Omit<Reading, 'cookies' | 'seed'>): ReturnType<typeof read> =>
      read(hub.url, { ...reading, cookies, seed: seed++ });
    await readers({ visits, seconds: SECONDS.warming, pauseMs: 0 });
    const mixed = await readers({ visits, seconds: SECONDS.pausing, pauseMs: PAUSE_MS });
    const pausing = Object.fromEntries([...mixed].map(([name, times]) => [name, spreadOf(times)]));
    async function eachKind(): Promise<Measured['backToBack']> {
      const spreads: Measured['backToBack'] = {};
      for (const visit of visits) {
        const before = cpuMsOf(hub.pidOf('web'));
        const seconds = visit.name.startsWith('API') ? SECONDS.route : SECONDS.page;
        const spread = spreadOf((await readers({ visits: [visit], seconds, pauseMs: 0 })).get(visit.name));
        spreads[visit.name] = { ...spread, webCpuMs: (cpuMsOf(hub.pidOf('web')) - before) / spread.reads };
      }
      return spreads;
    }
    const backToBack = await eachKind();
    const webMegabytes = memoryOf(hub.pidOf('web'), 'status', 'VmHWM') / 2 ** 20;

    await hub.stop();
    hub = await spawnHub({ env: { ...env, ENVHUB_WEB_PROCESSES: '2' } });
    await readers({ visits, seconds: 2 * SECONDS.warming, pauseMs: 0 });
    const backToBackOfTwo = await eachKind();
    const size = { environments: plan.environments.length, rollouts: plan.rollouts };
    return { ...size, backToBack, backToBackOfTwo, webMegabytes, pausing, firstEver, afterRestart };
  } finally {
    await hub.stop();
    rmSync(dataDir, { recursive: true, force: true, maxRetries: 5 });
  }
}

const ms = (value = NaN): string => formatCount(Math.round(value));

function compared(tenth: Record<string, Spread>, full: Record<string, Spread>): string {
  const rows = Object.entries(full).map(([name, { reads, p50, p95 }]) => {
    const less = tenth[name];
    const ratio = p95 / (less?.p95 ?? NaN);
    const verdict = p95 < TARGET.ms && ratio <= TARGET.ratio ? 'met' : 'MISSED';
    return [name, ms(less?.p50), ms(less?.p95), ms(p50), ms(p95), `${ratio.toFixed(1)}×`, ms(reads), verdict];
  });
  return table(['', 'TENTH P50', 'TENTH P95', 'FULL P50', 'FULL P95', 'RATIO', 'READS', 'TARGET'], rows);
}

export async function benchPages(bench: Bench): Promise<string> {
  const tenth = await measure(0.1, bench.baseUrl);
  const full = await measure(1, bench.baseUrl);
  bench.record({ tenth, full });
  const sizeOf = ({ environments, rollouts }: Measured): string =>
    `${formatCount(environments)} environments and ${formatCount(rollouts)} rollouts`;
  const firstReads = Object.keys(full.firstEver).map((name) => [
    name,
    ...[tenth, full].flatMap(({ firstEver, afterRestart }) => [ms(firstEver[name]), ms(afterRestart[name])]),
  ]);
  return [
    `Pages with ${sizeOf(full)}, and with ${sizeOf(tenth)}, in milliseconds`,
    `Target: a 95th percentile under ${TARGET.ms} ms, and within ${TARGET.ratio}× that at a tenth.`,
    `\n${READERS} readers who pause ${PAUSE_MS} ms on average, and read every kind`,
    compared(tenth.pausing, full.pausing),
    `\n${READERS} readers who never pause, all on one kind`,
    compared(tenth.backToBack, full.backToBack),
    `The web process had at most ${formatCount(Math.round(full.webMegabytes))} MB.`,
    '\nThe same, with ENVHUB_WEB_PROCESSES=2',
    compared(tenth.backToBackOfTwo, full.backToBackOfTwo),
    '\nThe heaviest page of each kind, for its first reader ever and its first after a restart',
    table(['', 'TENTH, EVER', 'TENTH, RESTART', 'FULL, EVER', 'FULL, RESTART'], firstReads),
  ].join('\n');
}
