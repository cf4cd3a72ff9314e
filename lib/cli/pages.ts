/** The first reply, with the lists under `key` of all pages joined. Later reads are given that reply. */
export async function allPages<
  Key extends string,
  Reply extends Record<Key, unknown[]> & { nextCursor: string | null },
>(key: Key, read: (page: { cursor?: string; limit: number }, first?: Reply) => Promise<Reply>): Promise<Reply> {
  const limit = 1000;
  const reply = await read({ limit });
  while (reply.nextCursor !== null) {
    const next = await read({ cursor: reply.nextCursor, limit }, reply);
    reply[key].push(...next[key]);
    reply.nextCursor = next.nextCursor;
  }
  return reply;
}
