// Reads a Dockerfile into stages and steps. What cannot be built is refused here, before anything runs.
import { Copy, DockerfileParser, ModifiableInstruction, Run, type Instruction } from 'dockerfile-ast';
import { z } from 'zod';
import { tryJson } from '@/lib/core/json';
import { RolloutError } from '@/lib/core/outcome';

export type Action =
  | { type: 'run'; command: string | string[] }
  | { type: 'shell'; argv: string[] }
  | { type: 'env' | 'arg' | 'workdir'; text: string }
  | { type: 'copy'; paths: string | string[]; from: string | undefined; mode: string; unpack: boolean }
  | { type: 'write'; path: string; content: string; expands: boolean; mode: string }
  | { type: 'nothing'; why: string };

export type Step = Action & { title: string };

export interface Stage {
  /** Before variables are filled in. */
  from: string;
  name: string | undefined;
  steps: Step[];
}

export interface Recipe {
  /** The ARG lines before the first FROM. */
  args: string[];
  stages: Stage[];
}

export type Variables = Record<string, string>;

const NO_EFFECT = [
  'CMD',
  'ENTRYPOINT',
  'EXPOSE',
  'HEALTHCHECK',
  'LABEL',
  'MAINTAINER',
  'ONBUILD',
  'STOPSIGNAL',
  'VOLUME',
];
const HARMLESS_FLAG = /^--(chown=|link|platform=|network=default|mount=(.*,)?type=(cache|tmpfs))/;
const VARIABLE = /\\([$"\\])|\$(\w+)|\$\{(\w+)(?:(:?)([-+])([^}]*))?\}/g;
const WORD_PIECE = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)|(\s+)|((?:\$\{[^}]*\}|[^\s'"\\])+)/gs;
const MAX_TEXT = 100_000;

/** $NAME, ${NAME}, ${NAME:-default} and ${NAME:+other}. */
export function expand(text: string, variables: Variables): string {
  const expanded = text.replace(
    VARIABLE,
    (_, escaped?: string, bare?: string, braced?: string, ...modifier: string[]) => {
      if (escaped) return escaped;
      const [colon, operator, other = ''] = modifier;
      const name = bare ?? braced ?? '';
      const value = Object.hasOwn(variables, name) ? variables[name] : undefined;
      const set = colon ? Boolean(value) : value !== undefined;
      if (operator === '+') return set ? expand(other, variables) : '';
      return operator === '-' && !set ? expand(other, variables) : (value ?? '');
    },
  );
  if (expanded.length <= MAX_TEXT) return expanded;
  throw new RolloutError('environment', `A value in the Dockerfile is longer than ${MAX_TEXT} characters.`);
}

/** Splits at spaces outside quotes, and fills in variables outside single quotes. */
export function wordsOf(text: string, variables: Variables): string[] {
  const words = [''];
  for (const [, single, double, escaped, space, plain] of text.trim().matchAll(WORD_PIECE)) {
    if (space) words.push('');
    else words.push(`${words.pop()}${single ?? escaped ?? expand(double ?? plain ?? '', variables)}`);
  }
  return words;
}

function jsonWords(text: string): string[] | undefined {
  return z.array(z.string()).min(1).safeParse(tryJson(text)).data;
}

function withHeredoc(instruction: Run | Copy, raw: string, mode: string): Action {
  const [, tabs, quote, rest = '', body = ''] = /^<<(-?)(["']?)\w+\2([^\n]*)\n(.*\n)?/s.exec(raw) ?? [];
  const content = tabs ? body.replace(/^\t+/gm, '') : body;
  const alone = quote !== undefined && instruction.getHeredocs().length === 1;
  if (instruction instanceof Run) {
    if (!alone || rest.trim()) return { type: 'run', command: raw };
    const interpreter = /^#!(.*)/.exec(content)?.[1]?.trim();
    return {
      type: 'run',
      command: interpreter ? `${interpreter} /dev/fd/3 3<<'ENVHUB_END'\n${content}ENVHUB_END` : content,
    };
  }
  if (!alone) throw new Error('Write one file with each COPY <<.');
  return { type: 'write', path: rest.trim(), content, expands: !quote, mode };
}

function actionOf(instruction: Instruction, source: string): Action {
  const keyword = instruction.getKeyword();
  const flags = instruction instanceof ModifiableInstruction ? instruction.getFlags() : [];
  const flag = (name: string): string | undefined =>
    flags.find((each) => each.getName() === name)?.getValue() ?? undefined;
  const text = instruction.getArgumentsContent()?.trim() ?? '';
  if (NO_EFFECT.includes(keyword)) return { type: 'nothing', why: 'It has no effect on a sandbox.' };
  if (keyword === 'USER') return { type: 'nothing', why: 'A sandbox has one user, so the build goes on as root.' };
  const unknown = flags.find((each) => !HARMLESS_FLAG.test(each.toString()) && !/^(from|chmod)$/.test(each.getName()));
  if (unknown) throw new Error(`${keyword} ${unknown.toString()} is not supported.`);
  if (!text) throw new Error(`${keyword} needs an argument.`);

  const mode = flag('chmod') ?? '';
  if ((instruction instanceof Run || instruction instanceof Copy) && instruction.getHeredocs().length > 0) {
    return withHeredoc(instruction, source.replace(/^\w+\s+(--\S+\s+)*/, ''), mode);
  }
  if (keyword === 'RUN') return { type: 'run', command: jsonWords(text) ?? text };
  if (keyword === 'ENV') return { type: 'env', text };
  if (keyword === 'ARG') return { type: 'arg', text };
  if (keyword === 'WORKDIR') return { type: 'workdir', text };
  if (keyword === 'ADD' && /:\/\/|^git@/.test(text)) throw new Error('ADD takes no address. Fetch it with RUN.');
  if (keyword === 'COPY' || keyword === 'ADD') {
    return { type: 'copy', paths: jsonWords(text) ?? text, from: flag('from'), mode, unpack: keyword === 'ADD' };
  }
  if (keyword !== 'SHELL') throw new Error(`${keyword.slice(0, 40)} is not an instruction.`);
  const argv = jsonWords(text);
  if (!argv) throw new Error('SHELL takes a list, such as ["bash", "-c"].');
  return { type: 'shell', argv };
}

export function readDockerfile(path: string, content: Uint8Array): Recipe {
  const refuse = (message: string, line?: number): never => {
    throw new RolloutError('environment', `${path}${line ? `:${line}` : ''}: ${message}`);
  };
  if (content.length > MAX_TEXT) refuse(`It is longer than ${MAX_TEXT} bytes.`);
  const text = new TextDecoder().decode(content).replaceAll('\r\n', '\n');
  if (text.includes('\0')) refuse('It is not UTF-8 text.');
  const recipe: Recipe = { args: [], stages: [] };
  for (const instruction of DockerfileParser.parse(text).getInstructions()) {
    const line = instruction.getRange().start.line + 1;
    const stage = recipe.stages.at(-1);
    const source = instruction.getTextContent();
    if (instruction.getKeyword() === 'FROM') {
      const [from, , name] = instruction.getArguments().map((word) => word.getValue());
      recipe.stages.push({ from: from ?? refuse('FROM needs an image.', line), name: name?.toLowerCase(), steps: [] });
    } else if (stage) {
      try {
        stage.steps.push({
          ...actionOf(instruction, source),
          title: source
            .replace(/\n[ \t]*#.*/g, '')
            .slice(0, 3000)
            .replace(/\s*\\?\n\s*/g, ' ')
            .slice(0, 300),
        });
      } catch (error) {
        refuse(error instanceof Error ? error.message : String(error), line);
      }
    } else if (instruction.getKeyword() === 'ARG') recipe.args.push(instruction.getArgumentsContent() ?? '');
    else refuse('Only ARG may come before the first FROM.', line);
  }
  return recipe.stages.length > 0 ? recipe : refuse('It has no FROM.');
}
