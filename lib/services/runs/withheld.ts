// Results can quote what a version withholds: the reference plays its solution, and scorers and errors cite its tests.
// Which file was read cannot be told, so any entry under `withhold` keeps all of these to maintainers.
import type { Caller } from '@/lib/core/caller';
import { HubError } from '@/lib/core/errors';
import type { Score } from '@/lib/core/outcome';
import { runsCode } from '@/lib/core/scoring';
import { allEndpoints, setupSchema, type Setup } from '@/lib/core/setup';
import { maintains, seesTasks } from '../access';
import { verifiedEndpoints } from '../models/endpoints';
import { loadVersion, pickSplit, type ResolvedVersion } from '../registry/resolve';
import { environmentRefOf, findRunWithTasks, type FoundRun } from './find';

export const EXPLANATION_WITHHELD = "It may quote withheld files, so only the environment's maintainers read it.";
export const ERROR_WITHHELD =
  'The environment failed. Its message may quote withheld files, so only its maintainers read it.';

export function withholdsFrom(caller: Caller, { environment, manifest }: ResolvedVersion): boolean {
  return !seesTasks(caller, environment, { hidden: (manifest.withhold ?? []).length > 0 });
}

/** The places in the rubric of the scorers whose words the caller may not read. */
export function closedScorers(caller: Caller, version: ResolvedVersion): Set<number> {
  const rubric = withholdsFrom(caller, version) ? version.manifest.scoring.rubric : [];
  return new Set(rubric.flatMap((spec, index) => (runsCode(spec) || spec.type === 'actions' ? [index] : [])));
}

export function withoutWords({ name, weight, value, mark, role }: Score): Score {
  return { name, weight, value, mark, role, extracted: null, target: null, explanation: EXPLANATION_WITHHELD };
}

function playsWithheld(caller: Caller, version: ResolvedVersion, { agent }: Setup): boolean {
  const baseline = agent.kind === 'baseline' ? agent.baseline : null;
  const playsFiles = baseline === 'labelled' || (baseline === 'reference' && !!version.manifest.scoring.solution);
  return playsFiles && withholdsFrom(caller, version);
}

/** Why the setup's endpoints may not be sent what the caller's run of it would send them, or null. */
export async function whyNotEntrusted(
  caller: Caller,
  version: ResolvedVersion,
  split: string,
  setup: Setup,
): Promise<string | null> {
  const hidden = !seesTasks(caller, version.environment, pickSplit(version, split));
  // A judge is sent the transcript, so one of the caller's own choosing would hand it to them.
  if (!hidden && !playsWithheld(caller, version, setup)) return null;
  const verified = await verifiedEndpoints();
  const stray = allEndpoints(setup).find(({ baseUrl }) => !verified.has(baseUrl));
  if (!stray) return null;
  return hidden
    ? `The split ${split} is hidden, so it is sent only to endpoints that this hub's admin has verified. ` +
        `${stray.baseUrl} is not one. Use a verified endpoint, or ask the environment's owner to run it.`
    : "This baseline plays files that may be withheld, so its judge and cast have to be at an endpoint that this hub's " +
        `admin has verified. ${stray.baseUrl} is not one.`;
}

/** For whatever starts a run, or starts it again. */
export async function requireEntrusted(
  caller: Caller,
  version: ResolvedVersion,
  split: string,
  setup: Setup,
): Promise<void> {
  const why = await whyNotEntrusted(caller, version, split, setup);
  if (why) throw new HubError('hidden_split', why);
}

/** What a caller may read of one run's results. */
export interface Sight {
  /** A provider's own words can name the owner's account. */
  owned: boolean;
  withheld: boolean;
  transcripts: boolean;
  closedScorers: Set<number>;
}

export async function sightOf(caller: Caller, run: FoundRun): Promise<Sight> {
  const version = await loadVersion(run.versionId);
  return {
    owned: maintains(caller, run.ownerId),
    withheld: withholdsFrom(caller, version),
    transcripts: !playsWithheld(caller, version, setupSchema.parse(run.setup)),
    closedScorers: closedScorers(caller, version),
  };
}

export function requireTranscripts(run: FoundRun, { transcripts }: Sight): void {
  if (transcripts) return;
  const who = `only maintainers of ${environmentRefOf(run)} read its transcripts`;
  throw new HubError('hidden_split', `This baseline plays files that may be withheld, so ${who}.`);
}

/** For anything that shows or sends out a run's messages. */
export async function findRunWithTranscripts(caller: Caller, id: string): Promise<FoundRun> {
  const run = await findRunWithTasks(caller, id);
  requireTranscripts(run, await sightOf(caller, run));
  return run;
}
