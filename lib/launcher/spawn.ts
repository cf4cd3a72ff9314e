// A throwaway hub for tests and benchmarks: the built launcher, as `npm start` runs it, in a process of its own.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { recordedPid, startChild, type Child } from './child';
import { databaseUrlFile, pidFile, type ProcessName } from './data-folder';
import { projectRoot, type Variables } from './folders';
import { freePort, localUrl, LOOPBACK } from './ports';
import { randomSecret } from './secrets';

export interface SpawnOptions {
  /** An undefined value removes a default. A data folder given here is kept after `stop`. */
  env?: Variables;
  args?: string[];
}

export interface SpawnedHub {
  url: string;
  adminToken: string;
  dataDir: string;
  databaseUrl: string;
  launcher: Child;
  /** Throws while that process is down. */
  pidOf(name: ProcessName): number;
  workerPid(): number;
  /** Everything that the hub has printed. */
  output(): string;
  stop(): Promise<void>;
}

const READY = /^Data is kept in /;
/** The settings of a developer's real hub must not reach a throwaway one. These only say where programs are. */
const NOT_INHERITED = /^(DATABASE_URL|REDIS_URL|PORT|ENVHUB_(?!BWRAP$|TOOLS_DIR$).*)$/;

export async function spawnHub({ env: given = {}, args = [] }: SpawnOptions = {}): Promise<SpawnedHub> {
  const dataDir = given.ENVHUB_DATA_DIR ?? mkdtempSync(join(tmpdir(), 'envhub-hub-'));
  const env: Variables = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !NOT_INHERITED.test(name))),
    PORT: String(await freePort()),
    ENVHUB_ADMIN_TOKEN: randomSecret(),
    ...given,
    ENVHUB_DATA_DIR: dataDir,
  };

  let output = '';
  let onReady = (): void => undefined;
  const ready = new Promise<null>((done) => (onReady = () => done(null)));
  const launcher = startChild({
    title: 'The hub',
    program: process.execPath,
    args: [join(projectRoot(), 'dist/launcher.mjs'), ...args],
    env,
    onLine: (line) => {
      output += `${line}\n`;
      if (READY.test(line)) onReady();
    },
  });
  async function stop(): Promise<void> {
    await launcher.stop();
    if (!given.ENVHUB_DATA_DIR) rmSync(dataDir, { recursive: true, force: true, maxRetries: 5 });
  }
  function pidOf(name: ProcessName): number {
    const pid = recordedPid(pidFile(dataDir, name));
    if (pid === null) throw new Error(`The hub's ${name} process is not running.`);
    return pid;
  }

  const failure = await Promise.race([ready, launcher.ended]);
  if (failure) {
    await stop();
    throw new Error(`The hub did not start (${failure}).\n${output}`);
  }
  return {
    url: localUrl(env.ENVHUB_HOST ?? LOOPBACK, Number(env.PORT)),
    adminToken: env.ENVHUB_ADMIN_TOKEN ?? '',
    dataDir,
    databaseUrl: env.DATABASE_URL ?? readFileSync(databaseUrlFile(dataDir), 'utf8'),
    launcher,
    pidOf,
    workerPid: () => pidOf('worker'),
    output: () => output,
    stop,
  };
}
