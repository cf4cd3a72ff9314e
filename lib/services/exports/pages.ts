/** Every item of a paged list. The first page is the caller's to read, so that a refusal comes before any row. */
export async function* allItems<Page extends { nextCursor: string | null }, Item>(
  first: Page,
  next: (cursor: string) => Promise<Page>,
  itemsOf: (page: Page) => Item[],
): AsyncGenerator<Item> {
  let page = first;
  yield* itemsOf(page);
  while (page.nextCursor !== null) {
    page = await next(page.nextCursor);
    yield* itemsOf(page);
  }
}
