// The one catalogue of errors that users see. Codes are stable; messages name the cause and the fix.
import { z } from 'zod';

export const ERROR_STATUS = {
  invalid_request: 400,
  unauthenticated: 401,
  forbidden: 403,
  insufficient_scope: 403,
  signup_closed: 403,
  invalid_invitation: 403,
  hidden_split: 403,
  quota_exceeded: 403,
  taken_down: 403,
  not_found: 404,
  method_not_allowed: 405,
  name_taken: 409,
  version_conflict: 409,
  preparing: 409,
  invalid_state: 409,
  edit_conflict: 409,
  version_yanked: 410,
  run_over: 410,
  transcript_expired: 410,
  too_large: 413,
  invalid_manifest: 422,
  invalid_dataset: 422,
  invalid_archive: 422,
  invalid_results: 422,
  digest_mismatch: 422,
  endpoint_blocked: 422,
  key_required: 422,
  not_comparable: 422,
  scoring_failed: 422,
  generator_failed: 422,
  model_failed: 422,
  not_growable: 422,
  source_failed: 422,
  image_failed: 422,
  rate_limited: 429,
  headers_too_large: 431,
  internal: 500,
  sandbox_unavailable: 503,
  hub_full: 503,
  unavailable: 503,
  storage_full: 507,
} as const;

export type ErrorCode = keyof typeof ERROR_STATUS;

/** One fault in a file or a request. */
export const problemSchema = z.object({
  message: z.string(),
  file: z.string().optional(),
  line: z.int().optional(),
  field: z.string().optional(),
  fix: z.string().optional(),
});
export type Problem = z.infer<typeof problemSchema>;

export const errorReplySchema = z.object({
  error: z.object({
    code: z.enum(Object.keys(ERROR_STATUS) as ErrorCode[]),
    message: z.string(),
    problems: z.array(problemSchema).optional(),
  }),
});
export type ErrorReply = z.infer<typeof errorReplySchema>;

const receivedSchema = z.object({ error: errorReplySchema.shape.error.extend({ code: z.string() }) });

const BRAND = Symbol.for('envhub.HubError');

export class HubError extends Error {
  readonly [BRAND] = true;
  /** Seconds until the same request can succeed, where that is known. It is sent as Retry-After. */
  declare retryAfter?: number;

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly problems: Problem[] = [],
  ) {
    super(message);
    this.name = 'HubError';
  }

  // Next bundles this module once for pages and once for routes, so prototypes alone would not match.
  static override [Symbol.hasInstance](value: unknown): boolean {
    return typeof value === 'object' && value !== null && BRAND in value;
  }

  /** An error whose message spells out its problems, one a line. */
  static of(code: ErrorCode, problems: Problem[]): HubError {
    return new HubError(code, problems.map(describeProblem).join('\n'), problems);
  }

  after(seconds: number): this {
    this.retryAfter = Math.max(1, Math.ceil(seconds));
    return this;
  }

  toReply(): ErrorReply {
    const { code, message, problems } = this;
    return { error: { code, message, ...(problems.length > 0 && { problems }) } };
  }
}

/** The error in a hub's reply, if it is one. A later hub may have codes that this release lacks, and they are kept. */
export function errorIn(reply: unknown): HubError | undefined {
  const error = receivedSchema.safeParse(reply).data?.error;
  return error && new HubError(error.code as ErrorCode, error.message, error.problems);
}

export function describeProblem({ file, line, field, message, fix }: Problem): string {
  const place = [file && (line ? `${file}:${line}` : file), field].filter(Boolean).join(': ');
  return `${place ? `${place}: ` : ''}${message}${fix ? ` ${fix}` : ''}`;
}

/** Parses a request's part, or refuses it naming each field at fault. */
export function parseRequest<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues
    .slice(0, 20)
    .map(({ path, message }) => ({ message, ...(path.length > 0 && { field: path.join('.') }) }));
  throw HubError.of('invalid_request', problems);
}

/** A disk or a quota is full, whatever error has since been wrapped around that. */
export function isOutOfSpace(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return ['ENOSPC', 'EDQUOT'].includes(codeOf(error) ?? '') || isOutOfSpace(error.cause);
}

export type StoreRefusal = 'full' | 'denied';

const STORE_FAULTS = {
  down: "The hub cannot use its file store. The cause is in the hub's log.",
  full: "The hub's file store is full. Its operator must make room.",
  denied: "The hub's file store refuses the hub. Its operator finds the cause in the hub's log.",
};

/** The bucket's own error, whatever has since been wrapped around it. */
function storeErrorIn(error: unknown): (Error & { damaged?: boolean; refusal?: StoreRefusal }) | undefined {
  if (!(error instanceof Error)) return undefined;
  return codeOf(error) === 'ESTORE' ? error : storeErrorIn(error.cause);
}

/** The bucket does not answer, or refuses the hub. */
export function isStoreDown(error: unknown): boolean {
  const found = storeErrorIn(error);
  return found !== undefined && !found.damaged;
}

/** Where the bucket will go on refusing until the operator acts. */
export function storeRefusal(error: unknown): StoreRefusal | undefined {
  return storeErrorIn(error)?.refusal;
}

/** For users, so it names no bucket. */
export function storeFaultText(error: unknown): string {
  return STORE_FAULTS[storeRefusal(error) ?? 'down'];
}

/** What a caller is told of a failure that is not theirs. */
export function hubFailure(error: unknown, requestId?: string): HubError {
  const refusal = storeRefusal(error);
  if (refusal === 'denied') return new HubError('unavailable', STORE_FAULTS.denied);
  if (!refusal && isStoreDown(error)) return new HubError('unavailable', `${STORE_FAULTS.down} Try again in a moment.`);
  return refusal === 'full' || isOutOfSpace(error)
    ? new HubError('storage_full', "The hub's storage is full, so this was not saved. Ask its operator to make room.")
    : new HubError('internal', `The hub failed to answer. The cause is in the hub's log${underRequest(requestId)}.`);
}

/** Where in a log to look. */
export function underRequest(requestId: string | undefined): string {
  return requestId ? `, under the request ${requestId}` : '';
}

/** Such as ENOENT, where the system or a library gave one. */
export function codeOf(error: unknown): string | undefined {
  const code = typeof error === 'object' && error !== null && 'code' in error && error.code;
  return typeof code === 'string' ? code : undefined;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
