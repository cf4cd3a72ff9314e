// A publisher's scoring script runs in a fresh sandbox for each reply.
import { stringifyJson } from '@/lib/core/json';
import { RolloutError } from '@/lib/core/outcome';
import { SANDBOX_PATHS } from '@/lib/core/sandbox';
import type { Definition } from '@/lib/core/definition';
import type { SpecOf } from '@/lib/core/scoring';
import type { Scorer } from './scorer';
import { compiledPath, isTypeScript, scriptFiles } from './script-files';
import { verdictOf } from './script-verdict';

const PROCESSES = 128;
const DISK_MB = 256;
const OUTPUT_BYTES = 8192;

function commandFor({ file, memoryMb }: SpecOf<'script'>, { files }: Definition): string[] {
  const { runners, files: folder } = SANDBOX_PATHS;
  if (file.endsWith('.py')) return ['python3', '-B', '-u', `${runners}/score.py`, `${folder}/${file}`];
  // Resolving TypeScript imports costs a thread, which a script without such siblings need not pay for.
  const resolving = files.some(({ path }) => path !== file && isTypeScript(path)) ? ['typescript'] : [];
  const entry = `${folder}/${isTypeScript(file) ? compiledPath(file) : file}`;
  return ['node', '--no-warnings', `--max-old-space-size=${memoryMb}`, `${runners}/score.mjs`, entry, ...resolving];
}

export const scriptScorer: Scorer<'script'> = async (spec, input, { definition, sandboxes, signal }) => {
  if (!definition.files.some(({ path }) => path === spec.file)) {
    throw new RolloutError('environment', `The scoring script ${spec.file} is not among the environment's files.`);
  }
  const caps = { memoryMb: spec.memoryMb, processes: PROCESSES, diskMb: DISK_MB };
  const sandbox = await sandboxes.open({ pool: 'scorer', caps, files: scriptFiles(definition) }, signal);
  try {
    // Only the runner is told the token, so a stray write to the report channel is not a report.
    const token = crypto.randomUUID();
    const result = await sandbox.run({
      argv: commandFor(spec, definition),
      input: `${token}\n${stringifyJson(input)}`,
      seconds: spec.seconds,
      outputBytes: OUTPUT_BYTES,
      reports: true,
    });
    return verdictOf(spec, result, token);
  } finally {
    await sandbox.close();
  }
};
