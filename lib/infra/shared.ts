/**
 * One lazily made value for the whole process. Next loads a module once for pages and once for routes, and again on
 * each edit in development, so a module-level variable would open a connection pool each time.
 */
export function shared<Value>(name: string, make: () => Value): () => Value {
  const key = Symbol.for(`envhub.${name}`);
  const holder = globalThis as { [key: symbol]: Value | undefined };
  return () => (holder[key] ??= make());
}
