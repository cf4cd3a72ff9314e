import type { UserCaller } from '@/lib/core/caller';
import { newId, type Visibility } from '@/lib/core/names';
import type { Agent, Setup } from '@/lib/core/setup';
import type { Prisma } from '@/lib/infra/db';
import { publishEnvironment, sums } from '../../support/environments';
import { storeRun, type StoredRun } from '../../support/runs';

interface Published {
  name?: string;
  version?: string;
  visibility?: Visibility;
  group?: (task: number) => string;
}

/** An environment whose splits, test and train, each hold so many tasks. */
export function publishTasks(caller: UserCaller, count: number, published: Published = {}) {
  const { name = newId(), version = '1.0.0', visibility, group } = published;
  const rows = (split: string) =>
    Array.from({ length: count }, (_, n) => ({
      question: `${split} ${n}`,
      answer: `${n}`,
      ...(group && { template: group(n) }),
    }));
  const splits = { test: { file: 'data/test.jsonl' }, train: { file: 'data/train.jsonl' } };
  const dataset = { splits, ...(group && { fields: { group: 'template' } }) };
  const files = { 'data/test.jsonl': rows('test'), 'data/train.jsonl': rows('train') };
  return publishEnvironment(caller, sums({ name, version, dataset }, files), visibility);
}

export function hosted(model: string, rest: Partial<Extract<Agent, { kind: 'model' }>> = {}): Setup {
  return {
    agent: { kind: 'model', provider: 'openai', baseUrl: 'http://127.0.0.1:9/v1', model, sampling: {}, ...rest },
  };
}

export function upload(model: string, uploader: UserCaller): Setup {
  return { agent: { kind: 'upload', model, uploader: uploader.name } };
}

/** Rewards in which the first tasks always pass and the rest never do. */
export function passing(passes: number, tasks: number, trials = 1): number[][] {
  return Array.from({ length: tasks }, (_, task) => Array(trials).fill(Number(task < passes)));
}

/** `usage` is each rollout's; the rest are the run's columns. */
export function boardRun(
  caller: UserCaller,
  ref: string,
  setup: Setup,
  rewards: StoredRun['rewards'],
  { usage = {}, ...run }: StoredRun['run'] & { usage?: Partial<Prisma.RolloutCreateManyInput> } = {},
) {
  return storeRun(caller, ref, { setup, rewards, run, split: run.split, rollout: () => usage });
}
