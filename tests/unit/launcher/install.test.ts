import { chmodSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { ensureProgram, howToInstall, installPlans, type Machine } from '@/lib/launcher/install';
import { findPostgres } from '@/lib/launcher/postgres-program';
import { BUBBLEWRAP, CHROMIUM, findProgram, postgresProgram, REDIS } from '@/lib/launcher/programs';
import { sandboxPrograms } from '@/lib/launcher/sandbox-programs';

function machine(commands: string[], rest: Partial<Machine> = {}): Machine {
  return { has: (name) => commands.includes(name), root: false, terminal: false, toolsFolder: '/hub/.tools', ...rest };
}

const lastCommands = (...args: Parameters<typeof installPlans>) =>
  installPlans(...args).map(({ commands }) => commands.at(-1)?.join(' '));

describe('the plan for a missing program', () => {
  it("is conda-forge into the hub's folder first, then the system's packages", () => {
    expect(lastCommands(postgresProgram(), machine(['apt-get', 'micromamba'], { root: true }))).toEqual([
      'micromamba create -y -p /hub/.tools/postgresql --override-channels -c conda-forge postgresql',
      'apt-get install -y --no-install-recommends postgresql',
    ]);
  });

  it('asks for the major version that made the data', () => {
    expect(lastCommands(postgresProgram(16), machine(['conda', 'brew']))).toEqual([
      'conda create -y -p /hub/.tools/postgresql-16 --override-channels -c conda-forge postgresql=16',
      'brew install postgresql@16',
    ]);
  });

  it('lets sudo ask for a password only on a terminal', () => {
    const install = 'apt-get install -y --no-install-recommends bubblewrap';
    expect(lastCommands(BUBBLEWRAP, machine(['apt-get', 'sudo']))).toEqual([`sudo -n ${install}`]);
    expect(lastCommands(BUBBLEWRAP, machine(['apt-get', 'sudo'], { terminal: true }))).toEqual([`sudo ${install}`]);
  });

  it('is only a command to type when the user cannot become root', () => {
    const locked = machine(['apt-get', 'micromamba']);
    expect(installPlans(CHROMIUM, locked).map(({ commands }) => commands)).toEqual([[]]);
    expect(howToInstall(CHROMIUM, locked)).toBe(
      'To install Chromium, run:\n  sudo apt-get update && sudo apt-get install -y --no-install-recommends chromium-headless-shell',
    );
  });

  it('quotes a folder with a space in the command to type', () => {
    expect(howToInstall(REDIS, machine(['conda'], { toolsFolder: '/my hub' }))).toContain("-p '/my hub/redis-server'");
  });
});

/** A machine whose PATH holds only these scripts. */
function machineWith(scripts: Record<string, string>) {
  const folder = mkdtempSync(join(tmpdir(), 'envhub-install-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const bin = join(folder, 'bin');
  mkdirSync(bin);
  for (const [name, body] of Object.entries(scripts)) {
    const script = `#!/bin/sh\nPATH=/usr/bin:/bin\necho ${name} >> ${folder}/calls\n${body}\n`;
    writeFileSync(join(bin, name), script, { mode: 0o755 });
  }
  const said: string[] = [];
  const tools = join(folder, 'tools');
  const options = { variables: { PATH: bin, ENVHUB_TOOLS_DIR: tools }, say: (text: string) => said.push(text) };
  return { tools, said, options, calls: () => readFileSync(join(folder, 'calls'), 'utf8').trim().split('\n') };
}

it('a data folder keeps the PostgreSQL that made it, and a new one gets the newest', () => {
  const folders = [98, 99].map(
    (major) => machineWith({ postgres: `echo '(PostgreSQL) ${major}.1'`, initdb: '' }).options.variables.PATH,
  );
  for (const folder of folders) chmodSync(dirname(folder), 0o755);
  const found = [undefined, 98, 97].map((major) => findPostgres({ PATH: folders.join(':') }, major));
  expect(found).toEqual([join(folders[1], 'postgres'), join(folders[0], 'postgres'), undefined]);
});

const UNPACK = 'mkdir -p "$4/bin" "$4/conda-meta" && cp /bin/sh "$4/bin/redis-server"';

describe('installing', () => {
  it('says what it installs, and does it once however many ask', async () => {
    const { tools, said, options, calls } = machineWith({ micromamba: UNPACK });
    const paths = await Promise.all([ensureProgram(REDIS, options), ensureProgram(REDIS, options)]);
    paths.push(await ensureProgram(REDIS, options));
    expect(new Set(paths)).toEqual(new Set([join(tools, 'redis-server/bin/redis-server')]));
    expect(said[0]).toBe(`Installing Redis from conda-forge into ${tools}/redis-server…`);
    expect(calls()).toEqual(['micromamba']);
  });

  it('never uses what a failed install left, and gives the reason and the command', async () => {
    const { tools, said, options } = machineWith({ micromamba: `${UNPACK}; echo 'no space left' >&2; exit 1` });
    await expect(ensureProgram(REDIS, options)).rejects.toThrow(`micromamba create -y -p ${tools}/redis-server`);
    expect(said.join('\n')).toContain('no space left');
    expect(existsSync(join(tools, 'redis-server/bin/redis-server'))).toBe(true);
    expect(findProgram(REDIS, options.variables)).toBeUndefined();
  });

  it('turns to apt when conda fails', async () => {
    const provide = 'cp /bin/sh "$(dirname "$0")/redis-server"';
    const { options, said } = machineWith({ conda: 'exit 1', 'apt-get': provide, sudo: provide });
    expect(await ensureProgram(REDIS, options)).toBe(join(options.variables.PATH, 'redis-server'));
    expect(said.at(-1)).toBe('Installing Redis from apt…');
  });

  it('installs nothing over a setting that names the program', async () => {
    const { options, said } = machineWith({ micromamba: UNPACK });
    const variables = { ...options.variables, ENVHUB_BWRAP: '/no/such/bwrap' };
    await expect(ensureProgram(BUBBLEWRAP, { ...options, variables })).rejects.toThrow(
      'ENVHUB_BWRAP is /no/such/bwrap',
    );
    expect(said).toEqual([]);
  });

  it('only warns when there can be no sandbox', async () => {
    const { options, said } = machineWith({});
    expect(await sandboxPrograms(options)).toEqual({});
    expect(said).toEqual([expect.stringMatching(/^warning: .*will be refused/)]);
  });
});
