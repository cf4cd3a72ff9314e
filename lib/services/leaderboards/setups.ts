// How a board describes a setup. Of an endpoint it shows the host alone, since a path or a query can hold a secret.
import { createHash } from 'node:crypto';
import type { BoardSetup } from '@/lib/core/api/leaderboards';
import type { Endpoint } from '@/lib/core/model';
import { mapCast } from '@/lib/core/cast';
import { judgeEndpoints, originOf, SETTING_NAMES, type Setup } from '@/lib/core/setup';

function hostOf({ baseUrl }: Endpoint): string {
  return URL.canParse(baseUrl) ? new URL(baseUrl).host : 'unknown host';
}

/** A system prompt by a few digits of its hash, which are enough to tell two apart. */
export function promptLabel(system: string): string {
  return system.trim() === '' ? 'none' : createHash('sha256').update(system).digest('hex').slice(0, 6);
}

/** Without its differences, which depend on its neighbours: see `withDifferences`. */
export function describeSetup(
  {
    setup,
    setupHash,
    model,
    substituted = [],
  }: { setup: Setup; setupHash: string; model: string; substituted?: string[] },
  verified: ReadonlySet<string>,
): BoardSetup {
  const { agent, limits, system, toolProtocol } = setup;
  const judges = judgeEndpoints(setup).map((judge) => `${judge.model} at ${hostOf(judge)}`);
  // The seed is no part of a setup: runs with different seeds are pooled.
  const { seed: _seed, ...sampling } = agent.kind === 'model' ? agent.sampling : {};
  const values = {
    ...sampling,
    ...limits,
    ...(substituted.length > 0 && { image: 'substituted' }),
    ...(system !== undefined && { prompt: promptLabel(system) }),
    ...(setup.specification && { specification: setup.specification }),
    ...(toolProtocol && { tools: 'in text' }),
    ...(judges.length > 0 && { judge: judges.join(', ') }),
    ...mapCast(setup.cast, (member) => `${member.model} at ${hostOf(member)}`),
  };
  return {
    setupHash,
    model,
    origin: originOf(setup, verified),
    host: agent.kind === 'model' ? hostOf(agent) : null,
    uploader: agent.kind === 'upload' ? agent.uploader : agent.kind === 'outside' ? agent.owner : null,
    settings: Object.fromEntries(Object.entries(values).map(([key, value]) => [SETTING_NAMES[key] ?? key, `${value}`])),
    differences: [],
  };
}

/** They change what the agent is given, so they are shown even where no namesake differs. */
const ALWAYS_SHOWN = ['image', 'prompt', 'specification', 'tools'];

/** Names the settings in which each setup differs from its namesakes, or its hash where only the hidden path does. */
export function withDifferences<Row extends BoardSetup>(rows: Row[], others: BoardSetup[] = []): Row[] {
  const namesakes = new Map<string, Map<string, BoardSetup>>();
  for (const setup of [...rows, ...others]) {
    namesakes.set(
      setup.model,
      (namesakes.get(setup.model) ?? new Map<string, BoardSetup>()).set(setup.setupHash, setup),
    );
  }
  return rows.map((row) => {
    const rivals = [...(namesakes.get(row.model)?.values() ?? [])].filter((other) => other.setupHash !== row.setupHash);
    // An upload's settings are unknown, not default, so only setups that the hub ran are set side by side.
    const hosted = row.host === null ? [] : rivals.filter(({ host }) => host !== null);
    const names = [...new Set([row, ...hosted].flatMap(({ settings }) => Object.keys(settings)))].sort();
    const differences = names
      .filter(
        (name) =>
          (ALWAYS_SHOWN.includes(name) && name in row.settings) ||
          hosted.some(({ settings }) => settings[name] !== row.settings[name]),
      )
      .map((name) => (name in row.settings ? `${name} ${row.settings[name]}` : `default ${name}`));
    const looksTheSame = (other: BoardSetup): boolean =>
      other.origin === row.origin &&
      other.host === row.host &&
      other.uploader === row.uploader &&
      names.every((name) => other.settings[name] === row.settings[name]);
    if (rivals.some(looksTheSame)) differences.push(`setup ${row.setupHash.slice(0, 8)}`);
    return { ...row, differences };
  });
}
