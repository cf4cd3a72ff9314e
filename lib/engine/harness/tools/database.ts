// A database twin for one episode: seeded afresh, and kept at the end with what changed in it.
import { z } from 'zod';
import { columnValue } from '@/lib/core/columns';
import { jsonText, stringifyJson } from '@/lib/core/json';
import type { DatabaseSpec } from '@/lib/core/parts/tools';
import type { Sandbox } from '@/lib/core/sandbox';
import { taskPath } from '@/lib/core/templates';
import { textArtifact, type Artifact } from '../../artifacts';
import { redacted } from '../../redact';
import type { PartContext, Tool } from '../part';
import { changesSchema, describeChanges } from './changes';
import { databaseTools } from './database-tools';
import { setupError } from './guest';
import { keepable } from './keepable';
import { failedCall } from './offer';
import { KEPT, KEPT_BYTES, Twin } from './twin';

const MAX_CHANGES = 10_000;
const FINISH_SECONDS = 120;

const finishedSchema = z.object({ changes: changesSchema, packed: z.string() });

export interface OpenDatabase {
  /** Once every part is set up: changes count from here. */
  start(): Promise<Tool[]>;
  leave(): Promise<Artifact[]>;
}

/** It is sent as text, so that all tasks share one copy of the files, and none sees another's seed. */
async function taskLayer({ taskSeed }: DatabaseSpec, { task, definition }: PartContext): Promise<object[]> {
  if (typeof taskSeed === 'object') {
    const text = jsonText(columnValue(task, taskSeed.column) ?? null);
    return text.trim() ? [{ name: `the column "${taskSeed.column}"`, text }] : [];
  }
  const wanted = taskSeed && taskPath(taskSeed, task);
  const file = definition.files.find(({ path }) => path === wanted);
  return file ? [{ name: file.path, text: new TextDecoder().decode(await file.read()) }] : [];
}

export async function openDatabase(spec: DatabaseSpec, sandbox: Sandbox, context: PartContext): Promise<OpenDatabase> {
  const twin = new Twin(spec, sandbox);
  const { base } = twin;
  const layers = [...(base ? [] : [{ name: spec.seed }]), ...(await taskLayer(spec, context))];
  const seeded = await twin.ask({ op: 'seed', base, layers }, z.null(), spec.setupSeconds);
  if (seeded.type !== 'value') throw setupError('Seeding the database', seeded);

  return {
    async start() {
      const names = await twin.ask({ op: 'start', base, room: KEPT_BYTES }, z.array(z.string()), spec.setupSeconds);
      if (names.type !== 'value') throw setupError('Setting up the database', names);
      return databaseTools(spec, twin, names.value, context);
    },

    async leave() {
      const finish = () =>
        twin.ask({ op: 'finish', base, most: MAX_CHANGES, room: KEPT_BYTES }, finishedSchema, FINISH_SECONDS);
      let reply = await finish();
      // The server may have been killed long before, at the sandbox's memory cap.
      if (reply.type === 'died') reply = await finish();
      const lost = (reason: string): Artifact[] => [
        textArtifact(KEPT.summary, `The end state could not be kept. ${redacted(reason, context.secrets)}\n`),
      ];
      if (reply.type !== 'value') return lost(failedCall(reply).content);
      const changes = changesSchema.safeParse(keepable(reply.value.changes, context.secrets)).data;
      if (!changes) return lost('It nests too deeply.');
      return [
        textArtifact(KEPT.summary, describeChanges(changes)),
        textArtifact(KEPT.changes, stringifyJson(changes)),
        { ...twin.packed, content: Buffer.from(reply.value.packed, 'base64') },
      ];
    },
  };
}
