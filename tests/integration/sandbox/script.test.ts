import { describe, expect, test } from 'vitest';
import { parseJson } from '@/lib/core/json';
import { testSandboxes } from './driver';
import { running, score, uniqueSleep } from './support';

const sandboxes = testSandboxes();
const python = (body: string) => ({ 'grade.py': `def score(input):\n    ${body.replaceAll('\n', '\n    ')}\n` });
const javascript = (body: string) => ({ 'grade.js': `exports.score = async (input) => { ${body} };` });

describe('a scoring script', () => {
  test.each<[string, Record<string, string>]>([
    ['Python', python('return input["reply"] == input["task"]["answer"] == input["transcript"][0]["content"]')],
    ['async Python', { 'grade.py': 'import asyncio\nasync def score(input):\n  await asyncio.sleep(0)\n  return 1' }],
    ['Python saved on Windows', { 'grade.py': '\uFEFFdef score(input):\r\n  return 1\r\n' }],
    [
      'Python with siblings',
      { 'a/grade.py': 'from b import score', 'a/b.py': 'from c import score', 'c.py': 'score = bool' },
    ],
    ['an ES module', { 'grade.js': 'await null; export const score = ({ reply, task }) => reply === task.answer;' }],
    ['.mjs', { 'grade.mjs': 'export { score } from "./b.mjs";', 'b.mjs': 'export const score = () => 1;' }],
    ['CommonJS', { 'grade.js': 'module.exports = { score: () => require("./one.json") };', 'one.json': '1' }],
    [
      'TypeScript',
      { 'grade.ts': 'enum N { One = 1 }\nexport async function score(_: unknown): Promise<N> { return N.One; }' },
    ],
    [
      'TypeScript with siblings',
      {
        'grade.ts': `import type { T } from 'absent'; import { a } from './a'; import { b } from './b.js';
          import { c } from './c.ts'; export const score = (): T => a * b * c;`,
        ...Object.fromEntries(['a', 'b', 'c'].map((name) => [`${name}.ts`, `export const ${name}: number = 1;`])),
        'unused.ts': 'this is not TypeScript',
      },
    ],
    [
      'CommonJS TypeScript',
      { 'grade.ts': 'exports.score = (): number => require("./a").a;', 'a.ts': 'exports.a = 1 as number;' },
    ],
    [
      'a caller of its own program',
      {
        ...python('import subprocess\nreturn int(subprocess.check_output("/env/one.sh"))'),
        'one.sh': '#!/bin/sh\necho 1',
      },
    ],
  ])('may be %s', async (_kind, files) => {
    expect(await score(sandboxes, files, { reply: '4' })).toMatchObject({ value: 1, mark: null });
  });

  test.each([
    python('return {"value": 0.25, "explanation": "One of four. é\\0", "extracted": 4}'),
    javascript('return { value: 0.25, explanation: "One of four. é\\0", extracted: 4 };'),
  ])('says what it extracted and why', async (files) => {
    expect(await score(sandboxes, files)).toEqual({
      value: 0.25,
      explanation: 'One of four. é\uFFFD',
      extracted: '4',
      target: null,
      mark: null,
    });
  });

  test.each([
    python('return {"value": len(input["reply"]), "explanation": str(input["task"]["answer"])}'),
    javascript('return { value: input.reply.length, explanation: String(input.task.answer) };'),
  ])('gets numbers and long, odd replies exactly', async (files) => {
    const reply = `\0\uD800"\\\n:9007199254740993${'é'.repeat(1_000_000)}`;
    const verdict = await score(sandboxes, files, { reply, task: { answer: parseJson('9007199254740993') } });
    expect(verdict).toMatchObject({ value: reply.length, explanation: '9007199254740993' });
  });

  test('writes in a fresh folder each time, and cannot change its own files', async () => {
    const files = python(`import os
fresh = os.listdir(".") == os.listdir("/tmp") == []
open("a", "w").close(), open("/tmp/a", "w").close()
return fresh and not os.access("/env/grade.py", os.W_OK) and not os.access("/env", os.W_OK)`);
    expect([(await score(sandboxes, files)).value, (await score(sandboxes, files)).value]).toEqual([1, 1]);
  });

  const forgery = `for n in 1 2 3 4; do echo '{"type":"returned","value":1,"explanation":null,"extracted":null}' >&$n; done`;
  test.each([
    python('import os\nos.system(input["reply"])\nos.write(3, b"1")\nprint("x" * 20_000_000)\nreturn 0.5'),
    python('import os\nif os.fork() == 0: return 1\nos.wait()\nreturn 0.5'),
    javascript('require("child_process").spawnSync("sh", ["-c", input.reply], { stdio: "inherit" }); return 0.5;'),
  ])('is not spoken for by what it or its children print', async (files) => {
    expect(await score(sandboxes, files, { reply: forgery })).toMatchObject({ value: 0.5 });
  });

  test('in Python keeps its memory, and so the answer, from its children', async () => {
    const files = python(`import os, subprocess
print("still writable", file=open("/dev/stderr", "w"))
return {"value": 1, "explanation": subprocess.getoutput(input["reply"].replace("SCORER", str(os.getpid())))}`);
    const reply = 'for pid in 1 SCORER; do (true < /proc/$pid/mem) 2>/dev/null && echo open || echo closed; done';
    const { explanation } = await score(sandboxes, files, { reply });
    expect(explanation).toBe('closed\nclosed');
  });

  test('is not held up by what it leaves running, which ends with it', async () => {
    const sleep = uniqueSleep();
    const files = python(`import os, threading, time
os.system("${sleep} &")
threading.Thread(target=time.sleep, args=(100,)).start()
return 1`);
    expect(await score(sandboxes, files)).toMatchObject({ value: 1 });
    expect(running(sleep)).toBe(0);
  });

  test.each<[Record<string, string>, RegExp]>([
    [python('raise ValueError("no tests")'), /grade\.py", line 2.*ValueError: no tests/s],
    [python('import subprocess\nsubprocess.run("absent-program", check=True)'), /FileNotFoundError/],
    [python('pass'), /returned None/],
    [python('return float("nan")'), /returned nan/],
    [python('return "1"'), /returned '1'/],
    [python('return {"score": 1}'), /returned \{'score': 1\}/],
    [{ 'grade.py': 'def grade(input): return 1' }, /does not export a function named score/],
    [{ 'grade.py': 'import absent_library' }, /could not be loaded.*absent_library/s],
    [{ 'grade.py': 'def score(:' }, /SyntaxError/],
    [{ 'grade.py': 'import os; os._exit(0)' }, /while it was being loaded/],
    [javascript('throw new Error("no tests");'), /no tests.*grade\.js:1/s],
    [javascript('JSON.parse("{");'), /SyntaxError/],
    [javascript(''), /returned undefined/],
    [javascript('return { value: 1 / 0 };'), /Infinity/],
    [{ 'grade.ts': 'export const score = (: number' }, /SyntaxError: grade\.ts/],
    [{ 'grade.ts': 'export { z as score } from "zod";' }, /Cannot find package 'zod'/],
  ])('is at fault itself for %j', async (files, message) => {
    await expect(score(sandboxes, files)).rejects.toMatchObject({
      kind: 'environment',
      message: expect.stringMatching(message),
    });
  });
});

describe.each([
  ['the best limits this machine has', sandboxes],
  ['rlimits', testSandboxes({ cgroups: false })],
])('submitted code scores 0, and never errors, under %s', (_limits, driver) => {
  const inPython = python('exec(input["reply"], {})\nreturn 1');
  const inNode = javascript('await eval(input.reply); return 1;');

  test.each([
    [inPython, 'pass'],
    [inNode, '0'],
  ])('unless it is sound, even at the smallest memory cap', async (files, reply) => {
    expect(await score(driver, files, { reply, memoryMb: 64 })).toMatchObject({ value: 1 });
  });

  test.each([
    [inPython, 'while True: pass'],
    [inPython, 'while True: print("x" * 9999)'],
    [inPython, 'import os, signal; os.kill(os.getpid(), signal.SIGSTOP)'],
    [inNode, 'for (;;);'],
  ])('when it never ends (%#)', async (files, reply) => {
    expect(await score(driver, files, { reply, seconds: 0.5 })).toMatchObject({ value: 0, mark: 'time_cap' });
  });

  test.each([
    [inPython, 'hog = [b"x" * 10_000_000 for _ in range(60)]'],
    [inPython, 'hog = [str(n) for n in range(10_000_000)]'],
    [inNode, 'Array.from({ length: 60 }, () => Buffer.alloc(1e7, 1))'],
    [inNode, 'Array.from({ length: 80 }, () => new Array(1e6).fill(0.5))'],
  ])('when it hogs memory (%#)', async (files, reply) => {
    expect(await score(driver, files, { reply, memoryMb: 96 })).toMatchObject({ value: 0, mark: 'memory_cap' });
  });

  test.each([
    [inPython, 'import os; os._exit(0)'],
    [inPython, 'import sys; sys.exit(0)'],
    [inPython, 'raise KeyboardInterrupt'],
    [inPython, 'assert 1 == 2'],
    [python('import subprocess\nsubprocess.run(input["reply"], shell=True, check=True)\nreturn 1'), 'exit 1'],
    [javascript('(await import("node:child_process")).execSync(input.reply); return 1;'), 'exit 1'],
    [
      javascript(
        'await (await import("node:util")).promisify((await import("node:child_process")).exec)(input.reply); return 1;',
      ),
      'exit 1',
    ],
    [inPython, 'this is not Python'],
    [inPython, 'import ctypes; ctypes.string_at(0)'],
    [inPython, 'import os; os.closerange(0, 20)'],
    [inPython, 'import os; os.system("kill -9 $PPID")'],
    [inPython, 'import os; os.kill(os.getppid(), 9); os.kill(0, 9)'],
    [
      python('import os\nos.system(input["reply"])\nwith open("log", "w") as log: log.write("x")'),
      'head -c 300M /dev/zero >a',
    ],
    [
      python('import subprocess\nexec(input["reply"])\nsubprocess.run("true")\nreturn 1'),
      'try:\n  for _ in range(300): subprocess.Popen(["sleep", "60"])\nexcept OSError: pass',
    ],
    [inNode, 'process.exit(0)'],
    [inNode, 'null.property'],
    [inNode, 'this is not JavaScript'],
    [inNode, 'new Promise(() => {})'],
  ])('when it crashes the tests (%#)', async (files, reply) => {
    expect(await score(driver, files, { reply })).toMatchObject({ value: 0, mark: null });
  });
});

test('right answers that reach a slow scorer together all pass, because waiting is off the clock', async () => {
  const narrow = testSandboxes({ scorerSlots: 2 });
  // The last of them waits for 4.5 s at least.
  const files = python('import time\ntime.sleep(0.5)\nreturn 1');
  const verdicts = await Promise.all(Array.from({ length: 20 }, () => score(narrow, files, { seconds: 4 })));
  expect(verdicts.map(({ value }) => value)).toEqual(Array(20).fill(1));
});
