// An episode's functions, MCP servers, browser and database share one sandbox, which the agent reaches only through their tools.
import { imageOf } from '@/lib/core/image';
import { stringifyJson, type Json } from '@/lib/core/json';
import { namedPaths, pathsOfTask, sharedPaths } from '@/lib/core/named-paths';
import { RolloutError } from '@/lib/core/outcome';
import { browserOf, databaseOf, toolPartPaths, type ToolPartSpec } from '@/lib/core/parts/tools';
import type { Sandbox, SandboxCaps, SandboxFiles } from '@/lib/core/sandbox';
import { isUnder, taskPath } from '@/lib/core/templates';
import { textArtifact, type Artifact } from '../../artifacts';
import { redacted } from '../../redact';
import { filesAmong } from '../../scorers/script-files';
import { launchBrowser } from '../browser';
import type { OpenPart, PartContext, Parts, Said, Tool } from '../part';
import { openDatabase } from './database';
import { openFunctions } from './functions';
import { keepable } from './keepable';
import { openMcp } from './mcp';
import type { ToolSource } from './offer';
import { KEPT, KEPT_BYTES, twinPath } from './twin';

const CAPS: SandboxCaps = { memoryMb: 2048, processes: 256, diskMb: 512 };
/** Chromium starts more threads the more cores it sees. */
const BROWSER_CAPS: SandboxCaps = { ...CAPS, processes: 1024 };

/** Only what the parts name, and of that nothing that a scorer or a solution names. */
function filesFor(specs: readonly ToolPartSpec[], { definition, task }: PartContext): SandboxFiles {
  const given = specs
    .flatMap((spec) => (spec.type === 'database' ? spec.seed : toolPartPaths(spec).map(({ path }) => path)))
    .flatMap((path) => taskPath(path, task) ?? []);
  const others = namedPaths(definition.manifest).filter(({ role }) => role !== 'harness');
  const secret = [...sharedPaths(others), ...pathsOfTask(others, task)];
  const files = definition.files.filter(
    ({ path }) => given.some((each) => isUnder(each, path)) && !secret.some((each) => isUnder(each.path, path)),
  );
  return filesAmong(definition, files);
}

function refuseClashes(tools: readonly Tool[]): void {
  const twice = tools.find(({ name }, at) => tools.findIndex((other) => other.name === name) < at);
  if (!twice) return;
  throw new RolloutError('environment', `Two tools are named ${twice.name}. Give one part a "prefix", or use "only".`);
}

function withHooks(tool: Tool, sources: readonly ToolSource[]): Tool {
  return {
    ...tool,
    async call(...call) {
      let result = await tool.call(...call);
      for (const source of sources) if (!result.lost) result = { ...result, ...(await source.after?.()) };
      return result;
    },
  };
}

function logOf(sources: readonly ToolSource[], secrets: PartContext['secrets']): Artifact[] {
  const log = sources
    .map((source) => source.log().trimEnd())
    .filter(Boolean)
    .join('\n');
  return log ? [textArtifact(KEPT.log, redacted(`${log}\n`, secrets))] : [];
}

async function endSources(sources: readonly ToolSource[], { secrets }: PartContext): Promise<Artifact[]> {
  let state: Record<string, Json> | null = {};
  for (const source of sources) {
    const own = await source.end();
    state = state && own && { ...state, ...own };
  }
  const json = stringifyJson(keepable(state, secrets) ?? null);
  return [
    ...(json === '{}' ? [] : [textArtifact(KEPT.state, json.length > KEPT_BYTES ? 'null' : json)]),
    ...sources.flatMap((source) => source.left?.() ?? []),
    ...logOf(sources, secrets),
  ];
}

async function setUp(specs: readonly ToolPartSpec[], sandbox: Sandbox, context: PartContext): Promise<OpenPart> {
  const browser = browserOf(specs);
  const openBrowser = browser && launchBrowser(browser, sandbox, context);
  const seed = databaseOf(specs);
  const database = seed && (await openDatabase(seed, sandbox, context));
  const sources: ToolSource[] = [];
  for (const spec of specs) {
    if (spec.type === 'functions') sources.push(await openFunctions(spec, sandbox, context));
    if (spec.type === 'mcp') sources.push(await openMcp(spec, sandbox, context));
  }
  if (openBrowser) sources.push(await openBrowser());
  const tools = [...sources.flatMap((source) => source.tools), ...((await database?.start()) ?? [])];
  refuseClashes(tools);
  const respond = sources.find((source) => source.respond)?.respond;
  return {
    tools: tools.map((tool) => withHooks(tool, sources)),
    opening: async () =>
      sources.reduce<Said>(
        (said, { opening }) => ({
          ...said,
          ...opening,
          messages: [...(said.messages ?? []), ...(opening?.messages ?? [])],
        }),
        {},
      ),
    ...(respond && { afterTurn: async ({ calls, text }) => (calls.length === 0 ? respond(text) : {}) }),
    async leave() {
      // First, since teardown may write to the database.
      const ofSources = await endSources(sources, context);
      return [...((await database?.leave()) ?? []), ...ofSources];
    },
    salvage: () => logOf(sources, context.secrets),
    close: () => sandbox.close(),
  };
}

export const openTools: Parts<ToolPartSpec> = async (specs, context) => {
  const { definition, sandboxes, secrets, signal } = context;
  const database = databaseOf(specs);
  const playwright = browserOf(specs) !== undefined;
  const sandbox = await sandboxes.open(
    {
      pool: 'tools',
      caps: playwright ? BROWSER_CAPS : CAPS,
      playwright,
      files: filesFor(specs, context),
      image: imageOf(definition),
      network: definition.manifest.harness.network,
      variables: { ...secrets, ...(database && { ENVHUB_DATABASE: twinPath(database) }) },
    },
    signal,
  );
  try {
    return await setUp(specs, sandbox, context);
  } catch (error) {
    await sandbox.close();
    signal.throwIfAborted();
    throw error;
  }
};
