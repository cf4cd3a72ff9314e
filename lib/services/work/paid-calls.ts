/** After one failure nothing new is started, but calls in flight are paid for, and so are seen to their end. */
export async function eachToItsEnd<Item extends object>(
  items: readonly Item[],
  atOnce: number,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  const left = [...items];
  const failures: unknown[] = [];
  async function takeTurns(): Promise<void> {
    for (let next; failures.length === 0 && (next = left.shift());) {
      await work(next).catch((error: unknown) => failures.push(error));
    }
  }
  await Promise.all(Array.from({ length: atOnce }, takeTurns));
  if (failures.length > 0) throw failures[0];
}
