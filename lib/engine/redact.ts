// An environment's code may print a secret by accident, and whoever runs the environment reads its transcripts.
import { messageOf } from '@/lib/core/errors';
import { RolloutError } from '@/lib/core/outcome';

type Secrets = Readonly<Record<string, string>>;

/** Shorter values would blot out ordinary text. */
const SHORTEST = 4;
/** The hub's own labels and hashes. A secret such as "user" must not take a message's role with it. */
const LABEL = { key: /^(type|role|from|finish|error|kind|mark|hash|digest|asked)$/, value: /^\w+$/ };

/** Every string within `value`, with each secret, as it stands or as JSON or a URL spells it, replaced by its name. */
export function redacted<Value>(value: Value, secrets: Secrets): Value {
  const spellings = Object.entries(secrets)
    .filter(([, secret]) => secret.length >= SHORTEST)
    .flatMap(([name, secret]) =>
      [secret, JSON.stringify(secret).slice(1, -1), new URLSearchParams({ '': secret }).toString().slice(1)].map(
        (text) => ({ name, text }),
      ),
    )
    .sort((a, b) => b.text.length - a.text.length);
  if (spellings.length === 0) return value;
  const clean = (key: string, item: unknown): unknown =>
    typeof item === 'string' && !(LABEL.key.test(key) && LABEL.value.test(item))
      ? spellings.reduce((said, { name, text }) => said.replaceAll(text, `[${name}]`), item)
      : item;
  return JSON.parse(JSON.stringify(value), clean) as Value;
}

/** For work that runs the environment's code, whose errors quote what it printed. */
export async function withRedactedErrors<Result>(work: Promise<Result>, secrets: Secrets): Promise<Result> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof RolloutError)) throw error;
    const message = redacted(messageOf(error), secrets);
    throw message === error.message ? error : new RolloutError(error.kind, message);
  }
}
