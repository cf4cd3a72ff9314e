// A worker's side of batch scoring, groups and exports.
import { HubError } from '@/lib/core/errors';
import { forParty } from '@/lib/core/sandbox';
import { memoryArtifacts } from '@/lib/engine/artifacts';
import { toolSpecsOf } from '@/lib/engine/drivers/playable';
import { Episode } from '@/lib/engine/episode';
import { memoryJournal } from '@/lib/engine/journal';
import type { Players } from '@/lib/engine/players';
import { withRedactedErrors } from '@/lib/engine/redact';
import { log } from '@/lib/infra/log';
import {
  groupsCallSchema,
  rewardsCallSchema,
  taskKey,
  toolsCallSchema,
  type FoundTasks,
  type ModelsCall,
} from '@/lib/infra/training-calls';
import type { CallContext, CallHandler } from './call-context';
import { playGroups } from './groups';
import { scoreBatch, type BatchContext } from './scoring';

interface Subject {
  versionId: string;
  secrets: Record<string, string>;
  party: string;
  tasks?: FoundTasks;
}

async function contextOf({ versionId, secrets, party, tasks }: Subject, given: CallContext): Promise<BatchContext> {
  const found = new Map(tasks);
  const sandboxes = forParty(given.sandboxes, party);
  return {
    definition: await given.definitionOf(versionId),
    sandboxes,
    secrets,
    signal: given.signal,
    taskOf(id, split) {
      const task = found.get(taskKey(id, split));
      if (task && 'error' in task) throw new HubError(task.error.code, task.error.message);
      return task;
    },
    onBug: (err) => log().error({ err, versionId }, "A trainer's rollout failed"),
  };
}

function playersFor({ playersOf }: CallContext, versionId: string, models: ModelsCall): Promise<Players> {
  if (!playersOf) throw new HubError('unavailable', 'This worker calls no models.');
  return playersOf(versionId, models);
}

export const rewards: CallHandler = async (json, context) => {
  const call = rewardsCallSchema.parse(json);
  const players = call.models && (await playersFor(context, call.versionId, call.models));
  return scoreBatch(call, { ...(await contextOf(call, context)), players });
};

export const groups: CallHandler = async (json, context) => {
  const call = groupsCallSchema.parse(json);
  const players = await playersFor(context, call.versionId, call.models);
  return playGroups(call.plan, { ...(await contextOf(call, context)), players });
};

/** A transcript does not hold the tools that were offered, and only an open episode knows them. */
export const tools: CallHandler = async (json, given) => {
  const { task, ...call } = toolsCallSchema.parse(json);
  const { definition, sandboxes, signal } = await contextOf(call, given);
  const { secrets } = call;
  const stores = { journal: memoryJournal(), artifacts: memoryArtifacts() };
  const options = { definition, harness: definition.manifest.harness, task, secrets, sandboxes, signal, ...stores };
  const episode = await withRedactedErrors(Episode.open(options), secrets);
  const specs = toolSpecsOf(episode);
  await episode.close();
  return specs;
};
