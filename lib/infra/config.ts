// The settings of the web and worker processes. The launcher fills in those that a local hub makes for itself.
import { availableParallelism } from 'node:os';
import { z } from 'zod';

const list = z
  .string()
  .default('')
  .transform((text) => text.split(',').flatMap((item) => item.trim().toLowerCase() || []));
const count = z.coerce.number().int().positive();
/** Requests a minute, where 0 is no limit. */
const perMinute = z.coerce.number().int().min(0);
const secret = z.string().min(32, 'Use 32 characters or more.');

const address = z.url({ protocol: /^https?$/, error: 'Give an address that starts with http:// or https://.' });
const pairs = z
  .string()
  .default('')
  .transform((text) => text.split(',').flatMap((item) => item.trim() || []))
  .pipe(z.array(z.string().regex(/^[^=]+=./, 'Write each as FROM=TO, with commas between.')))
  .transform((items) => items.map((item) => ({ from: item.replace(/=.*/, ''), to: item.replace(/^[^=]*=/, '') })));

/** What sandboxes and image builds need, with or without a hub. */
const sandboxSettingsSchema = z.object({
  ENVHUB_SANDBOX: z.enum(['bubblewrap', 'docker', 'podman']).default('bubblewrap'),
  /** The bubblewrap program: a path, or a name on PATH. */
  ENVHUB_BWRAP: z.string().default('bwrap'),
  /** The Chromium of bubblewrap's default root: a path, or a name on PATH. */
  ENVHUB_CHROMIUM: z.string().optional(),
  /** The engine's name for an OCI runtime, such as runsc for gVisor. */
  ENVHUB_CONTAINER_RUNTIME: z.string().optional(),
  /** A container's root where the environment declares no image. */
  ENVHUB_CONTAINER_IMAGE: z.string().default('docker.io/library/node:22-bookworm'),
  /** Scoring scripts that one worker runs at once. The others wait, off the clock. */
  ENVHUB_SCORER_SLOTS: count.default(() => 2 * availableParallelism()),
  /** Agents' sandboxes that one worker keeps open at once, and again tool servers'. */
  ENVHUB_SANDBOX_SLOTS: count.default(32),
  /** Whether environments that ask for the network get it. */
  ENVHUB_SANDBOX_NETWORK: z.enum(['allow', 'deny']).default('deny'),
  /** Private hosts that builds, and episodes with the network, may reach. */
  ENVHUB_SANDBOX_HOSTS: list,
  /** What declared packages are installed on. */
  ENVHUB_BASE_IMAGE: z.string().default('node:22-bookworm-slim'),
  /** Image names, and the archives or other images that stand for them. */
  ENVHUB_IMAGE_MAP: pairs,
  ENVHUB_BUILD_SECONDS: z.coerce.number().positive().max(86_400).default(1800),
  ENVHUB_BUILD_MEMORY_MB: count.default(8192),
  ENVHUB_IMAGE_MB: count.default(4096),
  /** Starts of apt's addresses, and the mirrors that stand for them. */
  ENVHUB_APT_MIRRORS: pairs.pipe(z.array(z.object({ from: address, to: address }))),
  PIP_INDEX_URL: z.string().optional(),
  NPM_CONFIG_REGISTRY: z.string().optional(),
  HTTP_PROXY: z.string().optional(),
  HTTPS_PROXY: z.string().optional(),
  NO_PROXY: list,
  SSL_CERT_FILE: z.string().optional(),
  NODE_EXTRA_CA_CERTS: z.string().optional(),
  PATH: z.string().default('/usr/local/bin:/usr/bin:/bin'),
});
export type SandboxSettings = z.infer<typeof sandboxSettingsSchema>;

/** Other programs read these in either case. */
const EITHER_CASE = ['NPM_CONFIG_REGISTRY', 'HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY'];

/** Where files are kept: in the data folder, unless a bucket is named. */
const storeSettingsSchema = z.object({
  ENVHUB_DATA_DIR: z.string(),
  ENVHUB_S3_BUCKET: z
    .string()
    .regex(/^[\w.-]+$/, "Give the bucket's name alone. A folder in it is ENVHUB_S3_PREFIX.")
    .optional(),
  /** A folder in the bucket. */
  ENVHUB_S3_PREFIX: z
    .string()
    .default('')
    .transform((text) => text.replace(/^\/+|\/+$/g, '')),
  /** Default: Amazon's. */
  ENVHUB_S3_ENDPOINT: address.optional(),
  ENVHUB_S3_REGION: z.string().default('us-east-1'),
  ENVHUB_S3_ACCESS_KEY: z.string().optional(),
  ENVHUB_S3_SECRET_KEY: z.string().optional(),
  /** `machine`: with no keys, the SDK looks for its own variables, a profile or the machine's role. */
  ENVHUB_S3_CREDENTIALS: z.enum(['keys', 'machine']).default('keys'),
  /** Whether the bucket's name goes in the path or in the host. Default: the path, with an endpoint. */
  ENVHUB_S3_ADDRESSING: z.enum(['path', 'host']).optional(),
  /** Whether a start makes the bucket if it is missing. */
  ENVHUB_S3_CREATE: z.stringbool().default(false),
  /** Room for a machine's copies of the bucket's files. */
  ENVHUB_CACHE_MB: count.default(2048),
});
export type StoreSettings = z.infer<typeof storeSettingsSchema>;

export const settingsSchema = sandboxSettingsSchema.extend({
  ...storeSettingsSchema.shape,
  DATABASE_URL: z.string(),
  REDIS_URL: z.string().optional(),
  /** Every key (sessions, provider keys, worker calls) is derived from it. */
  ENVHUB_SECRET: secret,
  /** During a rotation, what these two made is read too. */
  ENVHUB_PREVIOUS_SECRET: secret.optional(),
  ENVHUB_NEXT_SECRET: secret.optional(),
  ENVHUB_ADMIN_TOKEN: secret.optional(),
  /** The address that the hub listens on. */
  ENVHUB_HOST: z.string().default('127.0.0.1'),
  PORT: count.default(3000),
  /** Processes that serve PORT. */
  ENVHUB_WEB_PROCESSES: count.max(64).default(1),
  /** The address that people use, when a proxy stands in front. */
  ENVHUB_PUBLIC_URL: address.optional(),
  /** Whose X-Forwarded-For is believed. Default: loopback if ENVHUB_PUBLIC_URL is set, and else nobody's. */
  ENVHUB_TRUSTED_PROXIES: list.pipe(
    z.array(z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], 'Give addresses or ranges, such as 10.0.0.0/8.')),
  ),
  ENVHUB_RATE_ANONYMOUS: perMinute.default(6000),
  ENVHUB_RATE_USER: perMinute.default(30_000),
  ENVHUB_RATE_LIVE: perMinute.default(300_000),
  ENVHUB_RATE_SIGN_IN: perMinute.default(300),
  /** The launcher sets it. */
  NODE_ENV: z.string().optional(),
  ENVHUB_ALLOWED_HOSTS: list,
  ENVHUB_SIGNUP: z.enum(['open', 'invitation', 'closed']).optional(),
  ENVHUB_GITHUB_ID: z.string().optional(),
  ENVHUB_GITHUB_SECRET: z.string().optional(),
  ENVHUB_OIDC_ISSUER: address.optional(),
  ENVHUB_OIDC_ID: z.string().optional(),
  ENVHUB_OIDC_SECRET: z.string().optional(),
  ENVHUB_OIDC_NAME: z.string().default('single sign-on'),
  ENVHUB_LOG_LEVEL: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info'),
  /** How the launcher prints the log. Default: text on a terminal, else json. */
  ENVHUB_LOG_FORMAT: z.enum(['json', 'text']).optional(),
  /** Opens /metrics, and nothing else. */
  ENVHUB_METRICS_TOKEN: secret.optional(),
  /** The folder that holds docs/, environments/ and prisma/. */
  ENVHUB_ROOT: z.string().default(() => process.cwd()),
  /** The Hugging Face dataset viewer's API, or a mirror of it. */
  ENVHUB_HF_URL: address.default('https://datasets-server.huggingface.co'),
  /** The name under which the web process reaches this worker, or `auto`. */
  ENVHUB_WORKER_HOST: z.string().default('127.0.0.1'),
  /** Default: any that is free. */
  ENVHUB_WORKER_PORT: count.max(65_535).optional(),
  /** Rollouts that one worker holds at once. */
  ENVHUB_WORKER_CONCURRENCY: count.default(2048),
  /** How long a worker goes on with what it holds after SIGTERM. Unset, it stops as on Ctrl-C. */
  ENVHUB_DRAIN_SECONDS: z.coerce.number().min(0).max(86_400).optional(),
  /** Live episodes that one worker holds at once. */
  ENVHUB_LIVE_EPISODES: count.default(1024),
  /** How long a live episode may go without a step. */
  ENVHUB_LIVE_IDLE_SECONDS: z.coerce.number().positive().max(86_400).default(600),
  /** Names of the starters to publish, or `none`. Default: all. */
  ENVHUB_STARTERS: list,
  /** When a version gets its first audit: as it is published, or when someone first reads that audit. */
  ENVHUB_AUDITS: z.enum(['publish', 'read']).default('publish'),
  /** Images that one worker builds at once. */
  ENVHUB_BUILD_SLOTS: count.default(1),
  /** How long an image is kept after its last use. */
  ENVHUB_IMAGE_DAYS: z.coerce.number().min(2).default(30),
  /** How long after a run has ended its transcripts are kept. Default: for ever. */
  ENVHUB_TRANSCRIPT_DAYS: z.coerce.number().positive().max(36_500).optional(),
  /** How long a worker may be silent before its rollouts go to another. */
  ENVHUB_LEASE_SECONDS: z.coerce.number().min(2).max(86_400).default(15),
  /** How long one request to a model may take. */
  ENVHUB_MODEL_TIMEOUT_SECONDS: z.coerce.number().positive().max(86_400).default(600),
  /** The first wait before a failed model call is tried again. It doubles each time. */
  ENVHUB_MODEL_BACKOFF_MS: count.default(500),
});

export type Config = z.infer<typeof settingsSchema>;

type Variables = Record<string, string | undefined>;

/** An empty variable counts as unset, which is how compose files pass on missing ones. */
function parse<Schema extends z.ZodType>(schema: Schema, variables: Variables): z.output<Schema> {
  const lowerCase = EITHER_CASE.map((name) => [name, variables[name.toLowerCase()]]);
  const given = [...lowerCase, ...Object.entries(variables)].filter(([, value]) => value);
  const result = schema.safeParse(Object.fromEntries(given));
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
  throw new Error(`The hub's settings are not valid.\n${faults.join('\n')}`);
}

export function parseConfig(variables: Variables): Config {
  return parse(settingsSchema, variables);
}

export function parseStoreSettings(variables: Variables): StoreSettings {
  return parse(storeSettingsSchema, variables);
}

export function parseSandboxSettings(variables: Variables): SandboxSettings {
  return parse(sandboxSettingsSchema, variables);
}

let loaded: Config | undefined;

/** Read on first use, so that a build needs no settings. */
export function config(): Config {
  return (loaded ??= parseConfig(process.env));
}

/** For passing on the operator's proxies, mirrors and container engine, whose variables are not the hub's own. */
export function processVariables(): Record<string, string | undefined> {
  return process.env;
}
