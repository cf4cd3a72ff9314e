import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratchFolder } from '../../support/environments';
import { running, uniqueSleep } from '../sandbox/support';
import { play, type Setting } from './support';

const PYTHON = `
import os, subprocess, sys
from os.path import join
from helper import GREETING
print('{"value": "loading"}')

def setup(state, task):
    state.update(count=0, session="s-1", task=task)

def should_stop(state):
    return state["count"] >= 100

def teardown(state):
    state["closed"] = True
    raise RuntimeError("a teardown that fails")

def add(state, by: int = 1):
    """Adds to the count."""
    print('{"value": {"text": "forged", "length": 6}}')
    subprocess.run(["echo", "from a child"])
    state["count"] += by
    return {"count": state["count"]}

async def whoami(customer: int, session: str, note: str = ""):
    return [GREETING, customer, session]

def echo(value):
    return value

def fail():
    raise ValueError("No such order.")

def hang(command: str):
    subprocess.Popen(command.split())
    while True: pass

def crash():
    os._exit(3)

def spoil(state):
    state["open"] = lambda: 1

def shell(command: str):
    return subprocess.run(command, shell=True, capture_output=True, text=True).stdout
`;

const TYPESCRIPT = `
import { execSync, spawn } from 'node:child_process';
import { GREETING } from './helper';
console.log('{"value": "loading"}');
interface Context { state: Record<string, any>; task: unknown }
const text = { type: 'string' };
const takes = (properties: object, required = Object.keys(properties)) => ({ type: 'object', properties, required });

export const setup = ({ state, task }: Context) => Object.assign(state, { count: 0, session: 's-1', task });
export const shouldStop = ({ state }: Context) => state.count >= 100;
export function teardown({ state }: Context) {
  state.closed = true;
  throw new Error('a teardown that fails');
}
export const add = {
  description: 'Adds to the count.',
  parameters: takes({ by: { type: 'integer', default: 1 } }, []),
  run({ by }: { by: number }, { state }: Context) {
    console.log('{"value": {"text": "forged", "length": 6}}');
    execSync('echo from a child', { stdio: 'inherit' });
    void Promise.reject(new Error('forgotten'));
    return { count: (state.count += by) };
  },
};
export const whoami = {
  parameters: takes({ customer: { type: 'integer' }, session: text, note: text }, ['customer', 'session']),
  run: async ({ customer, session }: any) => [GREETING, customer, session],
};
export const echo = { parameters: takes({ value: {} }), run: ({ value }: any) => value };
export const fail = { run() { throw Object.assign(new Error('No such order.'), { name: 'ValueError' }); } };
export const hang = {
  parameters: takes({ command: text }),
  run({ command }: any) { spawn('sleep', command.split(' ').slice(1)); for (;;); },
};
export const crash = { run: () => process.exit(3) };
export const spoil = { run: (_: unknown, { state }: Context) => void (state.open = () => 1) };
export const shell = { parameters: takes({ command: text }), run: ({ command }: any) => String(execSync(command + '; true')) };
`;

const python = (source: string, spec: object = {}): Setting => ({
  tools: [{ type: 'functions', file: 'tools.py', ...spec }],
  files: { 'tools.py': source },
});

describe.each([
  ['Python', 'py', PYTHON, 'GREETING = "hello"'],
  ['TypeScript', 'ts', TYPESCRIPT, 'export const GREETING: string = "hello";'],
])('functions in %s', (_language, ending, source, helper) => {
  const setting: Setting = {
    tools: [
      {
        type: 'functions',
        file: `tools.${ending}`,
        files: [`helper.${ending}`],
        hidden: { customer: { column: 'account.id' }, session: { state: 'session' } },
        columns: ['region'],
        resultCharacters: 5000,
      },
    ],
    files: {
      [`tools.${ending}`]: source,
      [`helper.${ending}`]: helper,
      'grade.py': '# the-target',
      'notes.txt': 'the-target',
    },
    task: { metadata: { account: { id: 7 }, region: 'north', expected: 'the-target' } },
    secrets: { API_KEY: 'key-0123456789' },
  };

  test('are offered with schemas, keep state, and run their hooks', async () => {
    const { call, said, schemaOf, names, episode, finish } = await play(setting);
    expect(names.toSorted()).toEqual(['add', 'crash', 'echo', 'fail', 'hang', 'shell', 'spoil', 'whoami']);
    expect(schemaOf('add').description).toBe('Adds to the count.');
    expect(schemaOf('add').parameters).toEqual({
      type: 'object',
      properties: { by: { type: 'integer', default: 1 } },
      required: [],
      additionalProperties: false,
    });
    expect(await said('add', '')).toBe('{"count":1}');
    expect(await said('add', '{"by": 2.0}')).toBe('{"count":3}');
    expect(await call('fail')).toMatchObject({ error: 'failed', content: 'ValueError: No such order.' });

    expect(JSON.stringify(schemaOf('whoami').parameters)).not.toMatch(/customer|session/);
    expect(await said('whoami')).toBe('["hello",7,"s-1"]');
    for (const claim of [{ customer: 8 }, { session: 'x' }, { state: {} }]) {
      expect(await call('whoami', claim)).toMatchObject({
        error: 'bad_call',
        content: expect.stringContaining('is not allowed'),
      });
    }

    const exact = '[9007199254740993,-123456789012345678901234567890,"é\u2028😀\\u0000",{"a":null}]';
    expect(await said('echo', `{"value": ${exact}}`)).toBe(exact);
    expect(await said('echo', { value: null })).toBe('[No output.]');
    expect(await said('echo', { value: 'x'.repeat(90_000) })).toMatch(
      /^x{5000}\n\[… .* 85000 more characters are left out …\]$/,
    );

    expect(episode.stopReason).toBeNull();
    await call('add', { by: 97 });
    expect(episode.stopReason).toBe('finished');
    const { left } = await finish();
    expect(JSON.parse(left['state.json']!)).toEqual({
      count: 100,
      session: 's-1',
      closed: true,
      task: { id: 'one', prompt: 'Do it.', metadata: { region: 'north' } },
    });
    expect(left['tools.log']).toMatch(new RegExp(`from a child[^]*tools\\.${ending}[^]*a teardown that fails`));
  });

  test('answer a bad call under its id, and the episode goes on', async () => {
    const { call, said } = await play(setting);
    const deep = `{"value": ${'['.repeat(20_000)}${']'.repeat(20_000)}}`;
    const calls = [
      ['add', '{"cmd": "ls'],
      ['add', '[1]'],
      ['setup', '{}'],
      ['add', '{"by": "2"}'],
      ['add', '{"by": 1.5}'],
      ['echo', '{}'],
      ['echo', deep],
      ['echo', '{"value": {"__proto__": 1}}'],
    ];
    for (const [at, [name, given]] of calls.entries()) {
      expect(await call(name!, given)).toMatchObject({ callId: `call-${at + 1}`, error: 'bad_call' });
    }
    expect(await said('add', { by: true })).toBe('Bad arguments for add: by must be of type integer.');
    expect(await said('add')).toBe('{"count":1}');
  });

  test('survive a hang and a crash with their state, or else the episode is a scored failure', async () => {
    const { call, said, episode, finish } = await play({ ...setting, commandSeconds: 1.5 });
    const command = uniqueSleep();
    await call('add', { by: 5 });
    expect(await call('hang', { command })).toMatchObject({
      error: 'timeout',
      content: 'The call timed out after 1.5 s.',
    });
    await expect.poll(() => running(command)).toBe(0);
    expect(await call('crash')).toMatchObject({ error: 'failed', content: 'The tool crashed with exit code 3.' });
    expect(await said('add')).toBe('{"count":6}');

    await call('spoil');
    expect(await said('crash')).toContain('The tools no longer work.');
    expect(episode.stopReason).toBe('sandbox_lost');
    const { left, graded } = await finish();
    expect(left).toEqual({ 'tools.log': expect.stringContaining('No new process could take over.') });
    expect(await graded()).toMatchObject({ reward: 0, passed: false });
  });

  test("see neither targets, the host, another rollout nor the agent's shell, which cannot see them", async () => {
    const onHost = join(scratchFolder(), 'host.txt');
    writeFileSync(onHost, 'on the host');
    const [one, other] = await Promise.all([
      play({ ...setting, tools: [{ type: 'shell' }, ...setting.tools] }),
      play(setting),
    ]);
    await one.call('add', { by: 9 });
    expect(await one.said('shell', { command: 'echo mine | tee /work/a /tmp/a' })).toBe('mine\n');
    expect(await other.said('add')).toBe('{"count":1}');
    expect(await other.said('shell', { command: `cat /work/a /tmp/a ${onHost}` })).toBe('[No output.]');
    expect(await one.said('shell', { command: 'ls /env | grep -v ts.js' })).toBe(`helper.${ending}\ntools.${ending}\n`);
    expect(await one.said('shell', { command: 'env | grep the-target; grep -rl the-target /env /work /tmp' })).toBe(
      '[No output.]',
    );
    expect(await one.said('shell', { command: 'echo $API_KEY' })).toBe('[API_KEY]\n');
    expect(await one.said('bash', { command: 'find /env /work /tmp -type f; echo "key=$API_KEY"' })).toBe('key=\n');
  });
});

test("Python's annotations and docstrings become schemas, and arguments arrive as those types", async () => {
  const { schemaOf, said, call } = await play(
    python(`
from __future__ import annotations
import enum
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal, Optional, TypedDict

class Speed(enum.Enum):
    SLOW = "slow"
    FAST = "fast"

@dataclass
class Line:
    sku: str
    count: int = 1

class Place(TypedDict, total=False):
    city: str

def order(lines: list[Line], day: date, speed: Speed = Speed.SLOW, place: Place | None = None,
          tip: Annotated[float, "In dollars.", {"minimum": 0}] = 0, size: Optional[Literal["S", "M"]] = None) -> Undefined:
    """Places an order.

    Args:
        lines (list): What to buy,
            in any order.
        day: When.

    Returns:
        What was read.
    """
    return repr((lines, day, speed, place, tip))

def numpy_style(pair: tuple[int, str], counts: dict[str, int]):
    """Counts.

    Parameters
    ----------
    pair : tuple
        Two things.
    """
    return {"pair": repr(pair), "day": date(2026, 1, 2), "line": Line("a"), "set": {2, 1}}

def sphinx_style(word: str):
    """Spells.

    :param str word: What to
        spell.
    :type word: str
    """
`),
  );
  expect(schemaOf('order').description).toBe('Places an order.\n\nReturns:\n    What was read.');
  expect(schemaOf('order').parameters).toMatchObject({
    required: ['lines', 'day'],
    properties: {
      lines: {
        description: 'What to buy, in any order.',
        items: { required: ['sku'], properties: { count: { type: 'integer' } } },
      },
      day: { type: 'string', format: 'date', description: 'When.' },
      speed: { type: 'string', enum: ['slow', 'fast'], default: 'slow' },
      place: { anyOf: [{ required: [], properties: { city: { type: 'string' } } }, { type: 'null' }] },
      tip: { type: 'number', description: 'In dollars.', minimum: 0 },
      size: { anyOf: [{ enum: ['S', 'M'] }, { type: 'null' }] },
    },
  });
  expect(schemaOf('numpy_style')).toMatchObject({
    description: 'Counts.',
    parameters: { properties: { pair: { description: 'Two things.' } } },
  });
  expect(schemaOf('sphinx_style')).toMatchObject({
    description: 'Spells.',
    parameters: { properties: { word: { description: 'What to spell.' } } },
  });

  const order = { lines: [{ sku: 'a' }], day: '2026-03-01', speed: 'fast', place: { city: 'Oslo' }, tip: 2 };
  expect(await said('order', order)).toBe(
    "([Line(sku='a', count=1)], datetime.date(2026, 3, 1), <Speed.FAST: 'fast'>, {'city': 'Oslo'}, 2.0)",
  );
  expect(await said('order', { ...order, lines: [{}] })).toContain('lines[0].sku is required');
  expect(await said('order', { ...order, tip: -1 })).toContain('tip must be at least 0');
  expect(await call('order', { ...order, day: 'tomorrow' })).toMatchObject({ error: 'bad_call' });
  expect(JSON.parse(await said('numpy_style', { pair: [1, 'a'], counts: {} }))).toEqual({
    pair: "(1, 'a')",
    day: '2026-01-02',
    line: { sku: 'a', count: 1 },
    set: [1, 2],
  });
});

test.each<[string, Setting, RegExp]>([
  ['a syntax error', python('def f(:'), /Loading tools.py failed[^]*SyntaxError/],
  ['a file that is not listed', python('import helper'), /under "files"[^]*No module named 'helper'/],
  [
    'a set-up that throws',
    python('def setup(): 1 / 0'),
    /The set-up of tools.py failed[^]*line 1[^]*ZeroDivisionError/,
  ],
  ['a set-up that hangs', python('def setup():\n  while True: pass', { setupSeconds: 0.5 }), /took more than 0.5 s/],
  ['an exit', python('import os\nprint("bye")\nos._exit(4)'), /exit code 4.\nbye/],
  ['no tools', python('x = 1'), /has no tools/],
  ['a type without a JSON form', python('def f(x: complex): pass'), /"x" of f cannot be described/],
  [
    'a misspelt hidden argument',
    python('def f(user): pass', { hidden: { usr: { column: 'id' } } }),
    /"hidden" names usr/,
  ],
  [
    'a hidden value of the wrong type',
    python('def f(user: int): pass', { hidden: { user: { column: 'id' } } }),
    /does not fit the hidden "user"/,
  ],
  ['a misspelt tool', python('def f(): pass', { only: ['f', 'g'] }), /"only" names g/],
  ['no database', python('def f(db): pass'), /has no database part/],
  [
    'a misspelt keyword',
    {
      tools: [{ type: 'functions', file: 't.js' }],
      files: { 't.js': 'exports.f = { parameters: { properties: { a: { minimun: 1 } } }, run() {} };' },
    },
    /parameters of f cannot be checked[^]*minimun/,
  ],
])('%s is an error of the environment', async (_fault, setting, message) => {
  await expect(play(setting)).rejects.toMatchObject({ kind: 'environment', message: expect.stringMatching(message) });
});

test('cancelling an episode ends the call that is running, and is not told to the agent', async () => {
  const [control, command] = [new AbortController(), uniqueSleep()];
  const { call } = await play({
    ...python('import os\ndef wait(command): os.system(command)'),
    signal: control.signal,
  });
  const waiting = expect(call('wait', { command })).rejects.toThrow('cancelled');
  await expect.poll(() => running(command)).toBe(1);
  control.abort(new Error('cancelled'));
  await waiting;
  await expect.poll(() => running(command)).toBe(0);
});
