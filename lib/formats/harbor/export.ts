// A terminal environment's tasks as Harbor's task folders.
import { posix } from 'node:path';
import { stringify } from 'smol-toml';
import type { Definition } from '@/lib/core/definition';
import type { Exportable } from '@/lib/core/harbor';
import { isPerTask, type ImageFile } from '@/lib/core/image-schema';
import type { Manifest } from '@/lib/core/manifest';
import { taskSettings } from '@/lib/core/parts/task-settings';
import { keepsRoot, listOf, type TerminalSpec } from '@/lib/core/parts/workspace';
import { isPatch } from '@/lib/core/patch';
import { shellWord } from '@/lib/core/shell-word';
import { promptText, type Task } from '@/lib/core/task';
import { imageFor, namedFiles, scriptPlace } from '@/lib/core/task-image';
import { decodeText } from '../encoding';
import { summaryScript, testScript } from './export-tests';
import { labelsOf } from './task';

/** Like the hub's default root, it has Node, and gets Python. */
const BASE = 'node:22-bookworm-slim';
/** In the build context, beside the Dockerfile's own files. */
const OWN = 'envhub-task';

function written(path: string, text: string): ImageFile {
  const content = Buffer.from(text);
  return { path, size: content.length, executable: path.endsWith('.sh'), read: () => Promise.resolve(content) };
}

const under = (folder: string, files: readonly ImageFile[]): ImageFile[] =>
  files.map((file) => ({ ...file, path: `${folder}/${file.path}` }));

const textOf = async (file: ImageFile): Promise<string> =>
  decodeText(Buffer.from(await file.read())).replaceAll('\r\n', '\n');

function packageLines({ image, scoring }: Manifest): string[] {
  const { apt = [], pip = [], npm = [] } = image ?? {};
  const pytest = !image && scoring.rubric.some((spec) => spec.type === 'tests' && spec.runner === 'pytest');
  const debs = [
    'python3',
    'python-is-python3',
    ...(image ? [] : ['git', 'procps']),
    ...(pytest ? ['python3-pytest'] : []),
    ...(pip.length > 0 ? ['python3-pip'] : []),
    ...apt,
  ];
  const words = (names: string[]): string => names.map(shellWord).join(' ');
  return [
    `FROM ${BASE}`,
    `RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ${words(debs)}`,
    ...(pip.length > 0 ? [`RUN python3 -m pip install --break-system-packages ${words(pip)}`] : []),
    ...(npm.length > 0
      ? [
          `RUN npm install --prefix /opt/node ${words(npm)} && ln -s /opt/node/node_modules /node_modules`,
          'ENV PATH=$PATH:/opt/node/node_modules/.bin',
        ]
      : []),
  ];
}

async function environmentOf(
  definition: Definition,
  terminal: TerminalSpec,
  task: Task,
  workdir: string | undefined,
): Promise<ImageFile[]> {
  const image = imageFor(definition, task);
  const files = namedFiles(definition, listOf(terminal.files), task);
  const [setup] = namedFiles(definition, listOf(terminal.setup), task);
  const lines = [
    ...(image?.dockerfile ? [(await textOf(image.dockerfile)).trimEnd()] : packageLines(definition.manifest)),
    workdir && `WORKDIR ${workdir}`,
    files.length > 0 && `COPY ${OWN}/files/ ./`,
    setup && `COPY ${OWN}/setup.sh /${OWN}.sh\nRUN bash -e /${OWN}.sh && rm /${OWN}.sh`,
  ];
  return under('environment', [
    ...(image?.context ?? []).filter(({ path }) => !/^(docker-compose\.ya?ml|Dockerfile)$/.test(path)),
    written('Dockerfile', `${lines.filter(Boolean).join('\n')}\n`),
    ...under(`${OWN}/files`, files),
    ...(setup ? [written(`${OWN}/setup.sh`, await textOf(setup))] : []),
  ]);
}

function testsOf(
  definition: Definition,
  { tests, terminal }: Exportable,
  task: Task,
  workdir = terminal.workdir,
): ImageFile[] {
  const hidden = namedFiles(definition, [...listOf(tests.files), ...listOf(tests.script)], task);
  const own = posix.basename(scriptPlace(tests, task));
  if (tests.script && own === 'test.sh' && tests.result !== 'pytest') return under('tests', hidden);
  // A hidden file of that name makes way, and is put back by the script that takes its place.
  const clash = hidden.some(({ path }) => path === 'test.sh');
  const run =
    tests.result === 'pytest' ? summaryScript(`/tests/${own}`) : `#!/bin/bash\nbash /tests/${shellWord(own)}\n`;
  const script = (tests.script ? run : testScript(tests, task, workdir)).replace(
    '\n',
    clash ? `\nmv /tests/${OWN}.sh /tests/test.sh\n` : '\n',
  );
  return under('tests', [
    ...hidden.map((file) => (file.path === 'test.sh' ? { ...file, path: `${OWN}.sh` } : file)),
    written('test.sh', script),
  ]);
}

/** A list of tool calls has no form as a script. */
async function solutionOf(definition: Definition, task: Task): Promise<ImageFile[]> {
  const { file, files, column } = definition.manifest.scoring.solution ?? {};
  const [script] = namedFiles(definition, listOf(file), task);
  if (script && files) {
    const start =
      script.path === 'solve.sh'
        ? []
        : [written('solve.sh', `#!/bin/bash\nbash /solution/${shellWord(script.path)}\n`)];
    return under('solution', [...namedFiles(definition, [files, ...listOf(file)], task), ...start]);
  }
  const text = script ? await textOf(script) : column === 'answer' ? task.answer : task.metadata[column ?? ''];
  if (typeof text !== 'string' || !text.trim() || /^\s*\[\s*[{\]]/.test(text)) return [];

  const solve = written(
    'solve.sh',
    isPatch(text) ? '#!/bin/bash\ngit apply /solution/solution.patch\n' : `#!/bin/bash\n${text.replace(/^#!.*\n/, '')}`,
  );
  return under('solution', isPatch(text) ? [solve, written('solution.patch', text)] : [solve]);
}

/** Paths start inside the task's folder. `name` is Harbor's org/name, and `source` says where the task is from. */
export async function harborTask(
  definition: Definition,
  parts: Exportable,
  task: Task,
  { name, source }: { name: string; source: string },
): Promise<ImageFile[]> {
  const { harness, image, description } = definition.manifest;
  const { terminal, tests } = parts;
  const own = taskSettings([terminal], task);
  const workdir = own.workdir ?? (isPerTask(image) && keepsRoot(terminal) ? undefined : terminal.workdir);
  const config = {
    schema_version: '1.4',
    source,
    task: { name, description },
    metadata: { ...labelsOf(task.metadata), envhub_task: task.id },
    agent: { timeout_sec: harness.limits.seconds ?? own.agentSeconds },
    verifier: { timeout_sec: own.testSeconds ?? tests.seconds, env: own.testVariables },
    solution: { env: own.solutionVariables },
    environment: {
      build_timeout_sec: own.buildSeconds,
      cpus: own.cpus,
      memory_mb: own.memoryMb ?? terminal.memoryMb,
      storage_mb: own.diskMb,
      // A test script of the task's own installs its packages as it runs.
      network_mode: harness.network || own.network || tests.script ? 'public' : 'no-network',
      env: own.variables,
    },
  };
  if (tests.script && !harness.network && !own.network) Object.assign(config.agent, { network_mode: 'no-network' });
  const files = [
    written('task.toml', `${stringify(config)}\n`),
    written('instruction.md', `${[harness.system, promptText(task.prompt).trimEnd()].filter(Boolean).join('\n\n')}\n`),
    ...(await environmentOf(definition, terminal, task, workdir)),
    ...testsOf(definition, parts, task, workdir),
    ...(await solutionOf(definition, task)),
  ];
  return [...new Map(files.map((file) => [file.path, file])).values()];
}
