// A Harbor task: task.toml, instruction.md, environment/, tests/ and solution/.
import { parse } from 'smol-toml';
import { z } from 'zod';
import { secretIn } from '@/lib/core/parts/task-settings';
import { lastSegment } from '@/lib/core/text';
import { readContainer, setupScript } from './container';
import {
  amount,
  labelsOf,
  megabytes,
  refuseIfAny,
  Unsupported,
  within,
  type ForeignTask,
  type TaskFolder,
} from './task';

const DAY = 86_400;
const variables = z.record(z.string(), z.string()).default({});
const networkMode = z.enum(['public', 'no-network', 'allowlist']).optional();
const phase = {
  timeout_sec: amount.optional(),
  user: z.union([z.string(), z.number()]).optional(),
  network_mode: networkMode,
};

const configSchema = z.object({
  task: z.object({ name: z.string(), description: z.string().optional() }).optional(),
  metadata: z.record(z.string(), z.unknown()).default({}),
  agent: z.object(phase).prefault({}),
  verifier: z
    .object({
      ...phase,
      env: variables,
      environment_mode: z.string().optional(),
      environment: z.unknown().optional(),
      collect: z.array(z.unknown()).default([]),
    })
    .prefault({}),
  solution: z.object({ env: variables }).prefault({}),
  environment: z
    .object({
      build_timeout_sec: amount.default(600),
      docker_image: z
        .string()
        .regex(/^[\w][\w./:@-]*$/, 'Name an image')
        .optional(),
      os: z.string().default('linux'),
      cpus: amount.optional(),
      memory_mb: amount.optional(),
      storage_mb: amount.optional(),
      memory: z.string().optional(),
      storage: z.string().optional(),
      gpus: amount.default(0),
      tpu: z.unknown().optional(),
      mcp_servers: z.array(z.unknown()).default([]),
      env: variables,
      skills_dir: z.string().optional(),
      workdir: z.string().optional(),
      network_mode: networkMode,
      allow_internet: z.boolean().optional(),
      healthcheck: z
        .object({
          command: z.string(),
          interval_sec: amount.default(5),
          timeout_sec: amount.default(30),
          start_period_sec: amount.default(0),
          retries: amount.default(3),
        })
        .optional(),
    })
    .prefault({}),
  steps: z.array(z.unknown()).default([]),
});

/** Harbor shows no agent the comment lines that mark benchmark data. */
function withoutCanary(instruction: string): string {
  const lines = instruction.split('\n');
  const isMark = (line: string): boolean => /canary/i.test(line) && /^(#|<!--.*-->$)/.test(line.trim());
  const marks = lines.findIndex((line) => !isMark(line));
  const start = marks < 0 ? -1 : lines.findIndex((line, index) => index >= marks && line.trim() !== '');
  return start < 0 ? '' : lines.slice(start).join('\n');
}

const secretsIn = (values: Record<string, string>) => Object.values(values).flatMap((value) => secretIn(value) ?? []);

export async function readHarborTask(folder: TaskFolder): Promise<ForeignTask> {
  const { task, metadata, agent, verifier, solution, environment, steps } = await folder.parsed(
    'task.toml',
    parse,
    configSchema,
  );
  refuseIfAny([
    environment.gpus > 0 && 'a GPU',
    environment.tpu !== undefined && 'a TPU',
    environment.os.toLowerCase() !== 'linux' && environment.os.slice(0, 40),
    steps.length > 0 && 'several steps',
    (verifier.environment !== undefined || verifier.environment_mode === 'separate') &&
      'a separate container for its verifier',
  ]);
  const container = await readContainer(folder, 'environment', 'main');
  refuseIfAny([environment.mcp_servers.length > 0 && 'MCP servers']);
  const instruction = withoutCanary(await folder.text('instruction.md'));
  if (!folder.has('tests/test.sh')) throw new Unsupported('it has no tests/test.sh.');
  const built = folder.has(container.dockerfile);
  if (!built && !environment.docker_image)
    throw new Unsupported(`it has neither ${container.dockerfile} nor a docker_image.`);

  const setup = setupScript(container.start, environment.healthcheck);
  const baseline = environment.network_mode ?? (environment.allow_internet === false ? 'no-network' : 'public');
  const [agentMode, testMode] = [agent.network_mode ?? baseline, verifier.network_mode ?? baseline];
  // Warming answers a stock script's downloads. One that is given a key means to call a service.
  const testsCallOut = verifier.network_mode === 'public' || secretsIn(verifier.env).length > 0;
  const users = [agent.user, verifier.user].filter((user) => user !== undefined && !/^(root|0)$/.test(String(user)));
  const caveats = [
    ...container.caveats,
    users.length > 0 &&
      container.caveats.length === 0 &&
      `it runs as root, and not as ${String(users[0]).slice(0, 40)}`,
    [agentMode, testMode].includes('allowlist') && 'it gets no network, in place of its allowed hosts',
    environment.skills_dir !== undefined && 'the agent is not told of its skills',
    verifier.collect.length > 0 && 'its collect commands are not run',
    secretsIn(solution.env).some(({ fallback }) => fallback === undefined) && 'its solution gets no secrets',
  ];
  return {
    name: task && lastSegment(task.name),
    description: task?.description,
    instruction,
    paths: {
      dockerfile: built
        ? folder.path(container.dockerfile)
        : folder.derive('image/Dockerfile', `FROM ${environment.docker_image}\n`),
      ...(!built && folder.hasFolder('environment') && { files: folder.path('environment') }),
      ...(setup && { setup: folder.derive('setup.sh', setup) }),
      ...(folder.has('solution/solve.sh') && {
        oracle: folder.path('solution/solve.sh'),
        oracle_files: folder.path('solution'),
      }),
    },
    settings: {
      workdir: environment.workdir ?? container.workdir,
      cpus: within(environment.cpus, 1, 1024),
      memoryMb: within(environment.memory_mb ?? megabytes(environment.memory) ?? container.memoryMb, 128, 65_536),
      diskMb: within(environment.storage_mb ?? megabytes(environment.storage), 16, 65_536),
      agentSeconds: within(agent.timeout_sec, 1, DAY),
      testSeconds: within(verifier.timeout_sec ?? 600, 1, DAY),
      buildSeconds: within(environment.build_timeout_sec, 1, DAY),
      network: agentMode === 'public',
      testNetwork: testMode === 'public' && testsCallOut,
      variables: { ...container.variables, ...environment.env },
      testVariables: verifier.env,
      solutionVariables: solution.env,
    },
    labels: labelsOf(metadata),
    caveats: caveats.filter((caveat) => caveat !== false),
  };
}
