// An environment's code may print a secret by accident, and whoever runs the environment reads its transcripts.
import { messageOf } from '@/lib/core/errors';
import { RolloutError } from '@/lib/core/outcome';

type Secrets = Readonly<Record<string, string>>;

/** Shorter values would blot out ordinary text. */
const SHORTEST = 4;
/** The hub's own labels and hashes. A secret such as "user" must not take a message's role with it. */
const LABEL = { key: /^(type|role|from|finish|error|kind|mark|hash|digest|asked)$/, value: /^\w+$/ };
/** What a label or a hash may hold by chance. Any other secret is blotted out there too, as environments use these keys. */
const COMMON = /^([a-z_]{1,20}|[\da-f]{1,8})$/;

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
  const uncommon = spellings.filter(({ text }) => !COMMON.test(text));
  function clean(key: string, item: unknown): unknown {
    if (typeof item !== 'string') return item;
    const sought = LABEL.key.test(key) && LABEL.value.test(item) ? uncommon : spellings;
    return sought.reduce((said, { name, text }) => said.replaceAll(text, `[${name}]`), item);
  }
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
