// Puts variants into a draft of the next version. Nothing is published until the author publishes that draft.
import { Readable } from 'node:stream';
import type { z } from 'zod';
import { acceptanceSchema, type Accepted, type Variant } from '@/lib/core/api/growths';
import type { Caller } from '@/lib/core/caller';
import { HubError, parseRequest } from '@/lib/core/errors';
import { stringifyJson } from '@/lib/core/json';
import type { Values } from '@/lib/engine/grow/propose';
import { stageFile } from '@/lib/formats/bundle/stage';
import { withStaging } from '@/lib/infra/blobs';
import { db } from '@/lib/infra/db';
import { rowsOf } from '../drafts/rows';
import { createDraft } from '../drafts/start';
import { discardDraft, reviseDraft } from '../drafts/store';
import { SPLITS, type DraftTree } from '../drafts/tree';
import { refuse } from '../refusals';
import { columnsOf, FAMILY_COLUMN, rowOf, usualDestination } from './dataset';
import { findGrowth } from './growths';
import { variantsOf } from './rows';

function chosenOf(variants: Variant[], numbers: number[] | undefined): Variant[] {
  const passed = variants.filter(({ status }) => status === 'passed');
  const stray = numbers?.find((number) => !passed.some((variant) => variant.number === number));
  if (stray !== undefined)
    refuse('variants', `There is no variant ${stray} that has passed every gate.`, 'Leave it out.');
  if (passed.length === 0) throw new HubError('invalid_state', 'No variant has passed every gate.');
  return passed.filter(({ number }) => numbers?.includes(number) ?? true);
}

/** The split becomes JSON Lines, with every value of its old rows as it was read, so its tasks stay the same. */
async function append(tree: DraftTree, split: string, hidden: boolean, rows: Values[]): Promise<void> {
  const old = tree.splits.find(({ name }) => name === split)?.file;
  async function* lines(): AsyncGenerator<Buffer> {
    const line = (values: Values): Buffer => Buffer.from(`${stringifyJson(values)}\n`);
    const sheet = tree.manifest.text([...SPLITS, split, 'sheet']) || undefined;
    if (old !== undefined) for await (const { values } of rowsOf(tree, old, { sheet })) yield line(values);
    yield* rows.map(line);
  }
  await withStaging(async (staging) => {
    const wanted = old?.endsWith('.jsonl') ? old : `data/${split}.jsonl`;
    const file = await stageFile(staging, wanted, Readable.from(lines()));
    if (old !== undefined && !tree.splits.some((other) => other.name !== split && other.file === old)) tree.remove(old);
    const path = tree.freePath(wanted);
    await tree.add({ ...file, path }, { dataset: true });
    const value = { file: path, ...(hidden && { hidden }), family: FAMILY_COLUMN };
    await tree.editManifest([{ path: [...SPLITS, split], value }]);
  });
}

export async function acceptVariants(
  caller: Caller,
  id: string,
  input: z.input<typeof acceptanceSchema> = {},
): Promise<Accepted> {
  const { row, version } = await findGrowth(caller, id, 'publish');
  const { variants: numbers, into = usualDestination(version.manifest, row.split) } = parseRequest(
    acceptanceSchema,
    input,
  );
  const chosen = chosenOf(await variantsOf(row.id), numbers);
  const splits = new Map(Object.entries(version.manifest.dataset.splits));
  const [fromHidden, existing] = [splits.get(row.split)?.hidden ?? false, splits.get(into)];
  const hidden = existing?.hidden ?? fromHidden;
  const another = 'Name a new split, or another.';
  if (fromHidden && !hidden)
    refuse('into', `Variants of the hidden split "${row.split}" would give it away in "${into}".`, another);
  if (existing?.generate) refuse('into', `A generator makes the split "${into}".`, another);
  if (existing?.family && existing.family !== FAMILY_COLUMN)
    refuse('into', `The split "${into}" has its families in the column "${existing.family}".`, another);

  const columns = await columnsOf(version, existing ? into : row.split);
  const rows = chosen.flatMap(({ task }) => (task ? [rowOf(task, columns)] : []));
  const draft = await createDraft(caller, { from: version.ref });
  await reviseDraft(caller, draft, ({ tree }) => append(tree, into, hidden, rows)).catch(async (error: unknown) => {
    await discardDraft(draft.id);
    throw error;
  });
  const variants = chosen.map(({ number }) => number);
  await db().variant.updateMany({ where: { growthId: row.id, number: { in: variants } }, data: { accepted: true } });
  return { draftId: draft.id, version: draft.version, split: into, hidden, variants };
}
