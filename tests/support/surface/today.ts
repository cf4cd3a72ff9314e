// All that a program can rely on, as today's code has it. Under a key that starts with `takes` lies input, and under
// `gives` output. Anything else is a list of names.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import type { z } from 'zod';
import { createProgram } from '@/lib/cli/program';
import { OPERATIONS } from '@/lib/core/api';
import { isRaw, type Raw } from '@/lib/core/api/operation';
import { WEBHOOK_EVENTS } from '@/lib/core/api/webhooks';
import { ERROR_STATUS, errorReplySchema } from '@/lib/core/errors';
import { choiceSchema, closeSchema, observationSchema, stepSchema } from '@/lib/core/live';
import { manifestSchema } from '@/lib/core/manifest';
import { settingsSchema } from '@/lib/infra/config';
import { metrics } from '@/lib/infra/metrics';
import packageJson from '@/package.json';
import { literal, shapeOf, wordsOf, type Shape } from './shapes';

type Shapes = Record<string, Shape>;

const ROOT = join(import.meta.dirname, '../../..');
const read = (path: string): string => readFileSync(join(ROOT, path), 'utf8');
const matches = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].map(([all, part]) => part ?? all);

const byName = (a: string, b: string): number => Number(a > b) - Number(a < b);

/** The launcher sets these itself. */
const OWN_SETTINGS = { NODE_ENV: true, ENVHUB_ROOT: true } as const;

function contentOf(content: z.ZodType | Raw, io: 'input' | 'output'): Shape {
  return isRaw(content) ? wordsOf(content.contentTypes.map(literal)) : shapeOf(content, io);
}

function operations(): Shapes {
  const entries = OPERATIONS.toSorted((a, b) => byName(a.op.path, b.op.path) || byName(a.op.method, b.op.method)).map(
    ({ id, op: { method, path, scope, status = 200, query, body, reply } }) => [
      `${method} ${path}`,
      {
        is: wordsOf([id, `status ${status}`]),
        'takes scope': scope ?? 'any',
        ...(query && { 'takes query': shapeOf(query, 'input') }),
        ...(body && { 'takes body': contentOf(body, 'input') }),
        gives: contentOf(reply, 'output'),
      },
    ],
  );
  return Object.fromEntries(entries);
}

/** An argument is known by its place, since its name is only for the help. */
function inputOf({ registeredArguments, options }: Command): Shapes {
  const valueOf = (choices: string[] | undefined, usual: unknown, more: (string | false)[]): string =>
    wordsOf([...(choices?.map(literal) ?? ['string']), ...more, usual !== undefined && `default ${String(usual)}`]);
  const places = registeredArguments.map(({ required, variadic, argChoices, defaultValue }, index) => [
    `argument ${index + 1}${required ? '' : '?'}`,
    valueOf(argChoices, defaultValue, [variadic && 'several']),
  ]);
  const flags = options.flatMap((option) => {
    const { long, short, mandatory, required, optional, variadic, argChoices, defaultValue } = option;
    const value =
      required || optional
        ? valueOf(argChoices, defaultValue, [optional && 'switch', variadic && 'several'])
        : 'switch';
    return [long, short].flatMap((flag) => (flag ? [[mandatory ? flag : `${flag}?`, value]] : []));
  });
  return Object.fromEntries([...places, ...flags]);
}

function commands(command: Command, path: string): [string, Shape][] {
  const usual: unknown = Reflect.get(command, '_defaultCommandName');
  const own = { takes: inputOf(command), ...(typeof usual === 'string' && { default: usual }) };
  const children = command.commands.flatMap((child) =>
    [child.name(), ...child.aliases()].flatMap((name) => commands(child, `${path} ${name}`)),
  );
  return [[path, own], ...children];
}

/** Those that the manual names and the code reads, beside the hub's settings: the CLI's, and a sandbox's. */
function otherVariables(): string {
  const named = (folder: string, ending: RegExp): string[] =>
    readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
      .filter((path) => ending.test(path) && !path.includes('generated'))
      .flatMap((path) => matches(read(join(folder, path)), /\bENVHUB_\w*[A-Z0-9]\b/g));
  const documented = new Set(named('docs', /\.md$/));
  const used = named('lib', /\.(ts|mjs|py|sh)$/);
  return wordsOf(used.filter((name) => documented.has(name) && !(name in settingsSchema.shape)).sort());
}

/** The gauges that are measured at a scrape need a database, so their names are taken from the source. */
function metricNames(): Shapes {
  const counted = metrics()
    .registry.getMetricsAsArray()
    .map((metric) => [metric.name, wordsOf(Reflect.get(metric, 'labelNames'))]);
  const measured = [
    ...matches(read('lib/services/system/exposition.ts'), /gauge\(\s*'(\w+)'/g).map((name) => `envhub_${name}`),
    ...matches(read('lib/infra/process-reports.ts'), /'((?:envhub|process|nodejs)_\w+)'/g),
  ];
  return Object.fromEntries([...measured.map((name) => [name, '']), ...counted]);
}

export function surface(): Shapes {
  const { bin, exports = {} }: { bin: object; exports?: object } = packageJson;
  return {
    package: { bin: wordsOf(Object.keys(bin)), exports: wordsOf(Object.keys(exports)) },
    operations: operations(),
    'live episodes': {
      'takes reset': shapeOf(choiceSchema, 'input'),
      'takes step': shapeOf(stepSchema, 'input'),
      'takes close': shapeOf(closeSchema, 'input'),
      gives: shapeOf(observationSchema, 'output'),
    },
    errors: {
      statuses: Object.fromEntries(Object.entries(ERROR_STATUS).map(([code, status]) => [code, `status ${status}`])),
      gives: shapeOf(errorReplySchema.shape.error.omit({ code: true }), 'output'),
    },
    commands: Object.fromEntries(commands(createProgram(), 'envhub')),
    manifest: { takes: shapeOf(manifestSchema, 'input') },
    settings: {
      takes: shapeOf(settingsSchema.omit(OWN_SETTINGS), 'input', false),
      'other variables': otherVariables(),
    },
    'webhook events': wordsOf(WEBHOOK_EVENTS),
    metrics: metricNames(),
  };
}
