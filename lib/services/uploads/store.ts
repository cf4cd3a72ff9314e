// The second reading of a file: each result goes where the plan has put it.
import type { ImportQuery } from '@/lib/core/api/uploads';
import type { UserCaller } from '@/lib/core/caller';
import { plural } from '@/lib/core/format';
import type { ResultFile } from '@/lib/formats/results/result';
import type { Db } from '@/lib/infra/db';
import { stageTasks } from '../registry/staged-tasks';
import { setupHash } from '../runs/setup-hash';
import { recordActivity } from '../teams/activity';
import { queueRunEvent } from '../webhooks/outbox';
import { plannedRef, type Plan } from './plan';
import { sealVersion, startVersion } from './results-only';
import { rolloutWriter, type Slot } from './rollout-writer';

export async function storeImport(
  tx: Db,
  user: UserCaller,
  plan: Plan,
  file: ResultFile,
  { fileName, visibility }: ImportQuery,
): Promise<void> {
  const { owner, target, added, version, pass } = plan;
  // Rows that are already here may come again with a claim, which is then the one that their run shows.
  for (const { existingRun, claimed, disagrees } of plan.runs.map(({ summary }) => summary)) {
    if (existingRun && claimed !== null)
      await tx.upload.update({ where: { runId: existingRun }, data: { claimed, disagrees } });
  }
  const runs = plan.runs.filter(({ summary }) => summary.existingRun === null);
  if (runs.length === 0) return;
  const unchanged = added.size === 0 ? target.version?.id : undefined;
  const versionId =
    unchanged ?? (await startVersion(tx, { target, version, addedTasks: added.size, pass, visibility }));
  const split = target.split.name;

  await tx.run.createMany({
    data: runs.map(({ id, setup, summary }) => ({
      id,
      ownerId: owner.id,
      versionId,
      split,
      // An upload that lacks tasks is told by its count, which stays true when the split grows or shrinks.
      selection: 'all',
      origin: 'upload',
      visibility,
      setup,
      setupHash: setupHash(setup),
      model: summary.model,
      standard: true,
      taskCount: summary.tasks,
      trials: summary.trials.max,
      concurrency: 1,
      credentials: {},
      status: 'completed',
      finishedAt: new Date(),
    })),
  });
  await tx.upload.createMany({
    data: runs.map(({ id, fingerprint, summary: { claimed, disagrees } }) => ({
      runId: id,
      fingerprint,
      format: file.format,
      errorRule: file.errorRule,
      fileName,
      claimed,
      disagrees,
    })),
  });
  for (const { id } of runs) await queueRunEvent(tx, id, 'completed');

  const slots = new Map<number, Slot>();
  for (const { id: runId, tasks } of runs) {
    for (const { task, trials } of tasks) {
      trials.forEach(({ index }, order) => slots.set(index, { runId, position: task.position, trial: order + 1 }));
    }
  }
  const newTasks = new Map([...added].map(([{ source }, place]) => [source, place]));
  const staged = unchanged ? null : stageTasks(tx, versionId);
  const { scoringHash } = await tx.version.findUniqueOrThrow({
    where: { id: versionId },
    select: { scoringHash: true },
  });
  const writer = rolloutWriter(tx, { pass, scoringHash });
  let index = 0;
  for await (const result of file.read()) {
    const [slot, place] = [slots.get(index), newTasks.get(index)];
    index++;
    if (slot) await writer.add(slot, result);
    if (!place) continue;
    const { prompt, answer, metadata } = result.task;
    await staged?.add({
      task: { id: place.key, prompt, answer, metadata },
      split,
      position: place.position,
      group: place.group,
    });
  }
  await writer.flush();
  if (staged) {
    await staged.finish();
    await sealVersion(tx, versionId);
  }
  const change = {
    subject: plannedRef(plan),
    detail: `(${plural(runs.length, 'run')})`,
    path: `/${target.owner}/${target.name}/leaderboard`,
  };
  // New tasks change the environment, whoever owns the runs.
  for (const namespaceId of new Set([owner.id, ...(staged ? [target.namespaceId] : [])])) {
    await recordActivity(tx, user, { ...change, namespaceId, action: 'run.imported' });
  }
}
