// From `run=` or `setup=` to the runs that difficulty is derived from. Only runs that the caller may see are ever among them.
import { ALL_SETUPS, type Bands, type DifficultySource, type SourceQuery } from '@/lib/core/api/bands';
import type { Split } from '@/lib/core/api/registry';
import type { Caller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import type { Ref } from '@/lib/core/names';
import { setupSchema } from '@/lib/core/setup';
import { excerpt } from '@/lib/core/text';
import { Prisma, type Row } from '@/lib/infra/db';
import { readRows } from '@/lib/infra/reads';
import { runItselfIsVisible } from '../access-sql';
import { describeSetup, withDifferences } from '../leaderboards/setups';
import { verifiedEndpoints } from '../models/endpoints';
import { defaultSplit, findEnvironment, findVersion, loadVersion, storedSplits, toResolved } from '../registry/resolve';
import type { ResolvedVersion } from '../registry/resolve';
import { readableSplit } from '../registry/tasks';
import { figuresOf } from '../runs/figures';
import { findRun } from '../runs/find';
import { runsOnSplit } from '../runs/on-split';
import { findSubset } from '../subsets/find';
import { replaysLabels, rootOf } from '../versions/plan';

/** The tasks in question. The caller may read them. */
export interface Scope {
  version: ResolvedVersion;
  split: Split;
}

export interface Source {
  described: DifficultySource;
  /** The runs of each setup, newest first. */
  setups: Row.Run[][];
}

type Choice = Omit<SourceQuery, 'version'> & { subset?: string | undefined };
type Anchor = { versionId: string; split: string };

function refusal(field: string, message: string, fix: string): HubError {
  return HubError.of('invalid_request', [{ field, message, fix }]);
}

const isHash = (text: string): boolean => /^[0-9a-f]{8,}$/.test(text);

/** A version or a split that is not named follows the subset, the run or the setup. */
export async function findScope(caller: Caller, ref: Ref, { run, setup, subset, split }: Choice): Promise<Scope> {
  if (run && setup) throw refusal('setup', 'Difficulty comes from a run or from a setup.', 'Give only one of them.');
  const environment = await findEnvironment(caller, ref);
  const anchors: [field: string, anchor: Anchor][] = [];
  if (subset) anchors.push(['subset', await findSubset(caller, subset)]);
  if (run) {
    const found = await findRun(caller, run);
    if (found.origin === 'exploit') {
      throw refusal('run', 'An exploit search does not try to solve the tasks.', 'Choose an ordinary run.');
    }
    anchors.push(['run', found]);
  }

  const asked = ref.version ? await findVersion(environment, ref.version) : undefined;
  let followed = anchors[0]?.[1];
  if (!followed && setup && setup !== ALL_SETUPS) {
    const places = await readRows<Anchor & Pick<Row.Version, 'splits'>>(Prisma.sql`
      SELECT r."versionId", r.split, v.splits FROM "Run" r JOIN "Version" v ON v.id = r."versionId"
      WHERE v."environmentId" = ${environment.id} AND v.id = coalesce(${asked?.id ?? null}, v.id)
        AND r.split = coalesce(${split ?? null}, r.split) AND r.origin <> 'exploit' AND ${runItselfIsVisible(caller)}
        AND (r.model = ${setup} OR starts_with(r."setupHash", ${isHash(setup) ? setup : null}))
      ORDER BY v."createdAt" DESC, r."createdAt" DESC`);
    const versionId = (places.find((one) => one.versionId === environment.latestVersionId) ?? places[0])?.versionId;
    const there = places.filter((one) => one.versionId === versionId);
    followed = there.find((one) => one.split === defaultSplit(storedSplits(one.splits))?.name) ?? there[0];
  }

  const version =
    followed && !asked
      ? await loadVersion(followed.versionId)
      : toResolved(environment, asked ?? (await findVersion(environment)));
  const name = split ?? followed?.split;
  for (const [field, anchor] of anchors) {
    if (version.environment.id === environment.id && anchor.versionId === version.id && anchor.split === name) continue;
    const own = await loadVersion(anchor.versionId);
    const fix = `Ask for that version and split, or choose another ${field}.`;
    throw refusal(field, `This ${field} is of the split "${anchor.split}" of ${own.ref}.`, fix);
  }
  return { version, split: readableSplit(caller, version, name) };
}

type Candidate = { described: Bands['setups'][number]; runs: Row.Run[] };

/** Past this many, more trials of a few tasks do not make up for the tasks left out. */
const USEFUL_TRIALS = 16;

function usefulRollouts({ described, runs }: Candidate): number {
  return Math.min(described.scored, USEFUL_TRIALS * runs.reduce((most, { taskCount }) => Math.max(most, taskCount), 0));
}

/** The best measured first. */
async function candidatesOf(caller: Caller, { version, split }: Scope): Promise<Candidate[]> {
  const [runs, verified] = await Promise.all([runsOnSplit(caller, version.id, split.name), verifiedEndpoints()]);
  const figures = await Promise.all(runs.map(figuresOf));
  const bySetup = new Map<string, Candidate>();
  runs.forEach((run, index) => {
    const { setupHash, model, substituted } = run;
    const setup = setupSchema.parse(run.setup);
    if (replaysLabels(setup)) return;
    const candidate = bySetup.get(run.setupHash) ?? {
      described: { ...describeSetup({ setup, setupHash, model, substituted }, verified), scored: 0, runs: [] },
      runs: [],
    };
    candidate.described.scored += figures[index]?.rollouts.scored ?? 0;
    candidate.described.runs.push({ id: run.id, createdAt: run.createdAt.toISOString() });
    candidate.runs.push(run);
    bySetup.set(run.setupHash, candidate);
  });
  return withDifferences([...bySetup.values()].map(({ described }) => described))
    .map((described) => ({ described, runs: bySetup.get(described.setupHash)?.runs ?? [] }))
    .sort((a, b) => usefulRollouts(b) - usefulRollouts(a) || b.described.scored - a.described.scored);
}

function sourceOf(kind: DifficultySource['kind'], chosen: Candidate[]): Source {
  const setups = chosen.map(({ runs }) => runs);
  const runs = setups.flat().sort((a, b) => b.createdAt.getTime() - a.createdAt.getTime());
  const [only] = chosen.map(({ described: { scored: _scored, runs: _runs, ...setup } }) => setup);
  return {
    setups,
    described: {
      kind,
      setup: kind === 'pooled' ? null : (only ?? null),
      setups: setups.length,
      runs: runs.map(({ id }) => id),
      adaptive: runs.some(({ adaptive }) => adaptive !== null),
    },
  };
}

function namedSetup(candidates: Candidate[], setup: string, { version, split }: Scope): Candidate {
  const [found, ...others] = candidates.filter(
    ({ described }) => described.model === setup || (isHash(setup) && described.setupHash.startsWith(setup)),
  );
  if (!found) {
    const message = `No run of the setup "${excerpt(setup, 80)}" is on the split "${split.name}" of ${version.ref}.`;
    throw new HubError('not_found', `${message} \`envhub bands ${version.ref}\` lists the setups.`);
  }
  if (others.length === 0) return found;
  const hashes = [found, ...others].map(({ described }) => described.setupHash).join(', ');
  throw refusal('setup', `Several setups are named ${setup}.`, `Give the hash of one: ${hashes}.`);
}

/** The source is null where no model has a scored rollout and none was named. `scope` is from `findScope`. */
export async function findSource(
  caller: Caller,
  scope: Scope,
  { run, setup }: Choice,
): Promise<{ source: Source | null; choices: Bands['setups'] }> {
  const candidates = await candidatesOf(caller, scope);
  const models = candidates.filter(({ described }) => described.origin !== 'baseline' && described.scored > 0);
  const only = (among: Candidate[], keep: (run: Row.Run) => boolean): Candidate[] =>
    among.map((one) => ({ ...one, runs: one.runs.filter(keep) })).filter(({ runs }) => runs.length > 0);

  // Under two judges the same rollouts are two setups, and a pool takes them once.
  const all = models.flatMap(({ runs }) => runs);
  const firstOf = (one: Row.Run): boolean => all.find((other) => rootOf(other) === rootOf(one)) === one;

  let source: Source;
  if (run)
    source = sourceOf(
      'run',
      only(candidates, ({ id }) => id === run),
    );
  // An adaptive run's raw rates mislead, and a mean over setups has no prior to correct them with.
  else if (setup === ALL_SETUPS)
    source = sourceOf(
      'pooled',
      only(models, (one) => one.adaptive === null && firstOf(one)),
    );
  else source = sourceOf('setup', setup ? [namedSetup(candidates, setup, scope)] : models.slice(0, 1));

  if (source.setups.length === 0 && models.length > 0) {
    throw refusal('setup', 'Every run here is adaptive, and those are not pooled.', 'Choose one setup.');
  }
  return { source: source.setups.length > 0 ? source : null, choices: models.map(({ described }) => described) };
}

export function noSource({ version, split }: Scope): HubError {
  const fix = `Run one first: envhub eval ${version.ref} --model NAME --trials 8`;
  return new HubError(
    'invalid_state',
    `No model has a scored rollout on the split "${split.name}" of ${version.ref}, so no task has a difficulty. ${fix}`,
  );
}
