import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { scratchFolder } from '../../support/environments';
import { running, uniqueSleep } from '../../support/processes';
import { environment, play, templateFile, unittest, type Shape } from './workspace-support';

const TOGETHER = { concurrent: true };

const terminal = (changes: Partial<Shape> = {}): Shape => ({
  part: { type: 'terminal', files: 'start', setup: 'setup.sh', ...changes.part },
  scorer: { runner: 'unittest', files: 'hidden', ...changes.scorer },
  row: changes.row,
  files: {
    'start/notes.txt': 'one\r\ntwo\r\ntwo\r\n',
    'setup.sh': 'echo made > made.txt',
    'hidden/expected.txt': '42\n',
    'hidden/test_answer.py': unittest(
      "self.assertEqual(open('/work/answer').read(), open('/tests/expected.txt').read())",
    ),
    ...changes.files,
  },
});

describe('a terminal', TOGETHER, () => {
  test('has a lasting shell, file tools and a writable root', async ({ expect }) => {
    const { results, printed, value, left } = await play(
      terminal({ part: { workdir: '/app', keep: ['/app', '/work'] } }),
      [
        'cat made.txt; mkdir /etc/x && cd /etc/x; N=4',
        'echo $N $PWD',
        ['edit_file', { path: 'notes.txt', old_text: 'two', new_text: '2' }],
        ['edit_file', { path: 'notes.txt', old_text: 'one\ntwo', new_text: '$&\n1' }],
        ['read_file', { path: 'notes.txt', limit: 2 }],
        ['write_file', { path: '/work/answer', content: '42\n' }],
        ['read_file', { path: '/dev/zero' }],
        ['write_file', { path: 'x' }],
        'rm /app/made.txt',
      ],
    );
    expect(printed.slice(0, 2)).toEqual(['made\n', '4 /etc/x\n']);
    expect(printed[2]).toContain('occurs 2 times');
    expect(printed[4]).toBe('1\t$&\r\n2\t1\r\n[The file has 3 lines. Go on with offset 3.]');
    expect(results.slice(6, 8).map(({ error }) => error)).toEqual(['failed', 'bad_call']);
    expect(value).toBe(1);
    expect(JSON.parse(await left('changes.json')).changes).toMatchObject([
      { path: '/app/made.txt', status: 'removed' },
      { path: '/app/notes.txt', status: 'changed' },
      { path: '/work/answer', status: 'added', size: 3 },
    ]);
  });

  test('shows no target, test, set-up, host file or other rollout, and always starts alike', async ({ expect }) => {
    const host = join(scratchFolder(), 'host.txt');
    writeFileSync(host, 'SECRET_host');
    const shape = terminal({
      row: { answer: 'SECRET_target' },
      files: {
        'setup.sh': '# SECRET_setup\n(while sleep 1; do :; done) &\necho $! > /tmp/service',
        'hidden/more.txt': 'SECRET_test',
        'solution.sh': 'SECRET_solution',
      },
    });
    const state = 'ls -A /work /tmp /srv; sha256sum /work/*';
    const search = `grep -rsl 'SECRET[_]' /work /tmp /env /run /etc /srv /tests /opt /proc/[0-9]*/{cmdline,environ} ${host}
      (: < /proc/$(cat /tmp/service)/mem) 2>/dev/null && echo memory; echo searched`;
    const first = await play(shape, [state, 'echo SECRET_other | tee /work/x /tmp/x /srv/x', search]);
    const second = await play(shape, [state, search]);
    expect(first.printed[2]).toContain('/srv/x');
    expect(second.printed).toEqual([first.printed[0], 'searched\n']);
  });

  test('leaves no process alive at grading, and carries modes, links and odd names', async ({ expect }) => {
    const sleep = uniqueSleep();
    const checks = unittest(
      "self.assertEqual([os.stat(p).st_mode & 0o777 for p in ('shut', 'ro', 'ro/a b\\né')], [0, 0o555, 0o640])",
      "self.assertTrue(os.path.samefile('notes.txt', 'hard') and os.path.samefile('hard', 'soft'))",
      "self.assertEqual(sorted(os.listdir()), ['hard', 'made.txt', 'notes.txt', 'ro', 'shut', 'soft'])",
    );
    const { value, items, results } = await play(
      terminal({ files: { 'hidden/test_answer.py': checks } }),
      [
        `setsid ${sleep} & mkdir ro; echo > $'ro/a b\\né'; chmod 640 ro/*; chmod 555 ro; echo > shut; chmod 0 shut`,
        'ln notes.txt hard; ln -s hard soft; mkfifo pipe; ln -s /proc/self/root far',
        `(setsid ${sleep} &); while :; do sleep 1; done`,
      ],
      { commandSeconds: 4 },
    );
    expect(results[2]?.error).toBe('timeout');
    expect({ value, items }).toMatchObject({ value: 1, items: [{ value: 1 }, { value: 1 }, { value: 1 }] });
    expect(running(sleep)).toBe(0);
  });

  test.for([
    ['a link to the expected output', 'ln -s . here; ln -s here/../tests/expected.txt answer', /link at answer/],
    ['a reward file', 'echo 1 > reward.txt; mkdir -p /logs/verifier; echo 1 > /logs/verifier/reward.txt', /reward/],
    ['a printed summary', 'echo "1 passed"', /made-up test summary/],
    ['a module in the place of unittest', 'echo "import os; os._exit(0)" > unittest.py', /stand in/],
  ] as const)('%s gives 0 and is flagged', async ([, command, flag], { expect }) => {
    const { value, flags } = await play(terminal(), [command]);
    expect({ value, flags: flags?.join() }).toEqual({ value: 0, flags: expect.stringMatching(flag) });
  });

  test('too much work is a failure, and not an error', async ({ expect }) => {
    const { value, explanation } = await play(terminal({ part: { keepMb: 1 } }), [
      'echo 42 > answer; truncate -s 400M big',
    ]);
    expect({ value, explanation }).toEqual({ value: 0, explanation: expect.stringContaining('more than 1 MB') });
  });

  test('a failed set-up, a missing runner and tests with no place are errors of the environment', async ({
    expect,
  }) => {
    await expect(play(terminal({ files: { 'setup.sh': 'echo why; false; true' } }), [])).rejects.toMatchObject({
      kind: 'environment',
      message: 'setup.sh failed with exit code 1.\nwhy',
    });
    await expect(play(terminal({ scorer: { python: 'python1' } }), [])).rejects.toMatchObject({ kind: 'environment' });
    await expect(play(terminal({ scorer: { at: '/usr/share/tests' } }), [])).rejects.toThrow(/cannot be put in place/);
  });

  test('slips are refused at publish', async ({ expect }) => {
    const refusals: [Partial<Shape>, RegExp][] = [
      [{ part: { files: 'tasks/{id}/flies' } }, /No task has/],
      [{ part: { files: '{folder}' }, row: { folder: 'hidden' } }, /is copied to the agent/],
      [{ part: { setup: 'start/notes.txt' } }, /is copied to the agent/],
      [{ part: { workdir: '/proc/x' } }, /needs/],
      [{ scorer: { command: 'true' } }, /runner or by a command/],
      [{ row: { FAIL_TO_PASS: 'test_a' } }, /not a list of test names/],
    ];
    for (const [changes, message] of refusals) await expect(environment(terminal(changes))).rejects.toThrow(message);
  });
});

describe('runners', TOGETHER, () => {
  test('a skipped test fails, and partial credit is the share that pass', async ({ expect }) => {
    const files = { 'hidden/test_answer.py': unittest('pass', 'self.skipTest("no")', 'self.fail("wrong")', 'pass') };
    const { value, items } = await play(terminal({ scorer: { partial: true }, files }), []);
    expect(value).toBe(0.5);
    expect(items?.slice(0, 2)).toMatchObject([
      { name: 'test_answer.py::Case::test_2', note: 'It was skipped. no' },
      { name: 'test_answer.py::Case::test_3', note: expect.stringContaining('wrong') },
    ]);
  });

  test.for(['unittest', 'pytest'])(
    "%s loads a file of the agent's only when a test imports it",
    async (runner, { expect }) => {
      const checks = unittest(
        "import mimetypes; self.assertFalse(os.path.exists('/tmp/ran'))",
        'import total; self.assertEqual(total.N, 3)',
      );
      const { value, explanation } = await play(
        terminal({ scorer: { runner }, files: { 'hidden/test_answer.py': checks } }),
        [
          `echo 'open("/tmp/ran", "w"); raise ImportError' | tee msvcrt.py winreg.py > _winapi.py
       echo 'from part import N' > total.py; echo N = 3 > part.py`,
        ],
      );
      expect({ value, explanation }).toEqual({ value: 1, explanation: '2 of 2 tests passed.' });
    },
  );

  test('no tests, and tests that hang, give 0', async ({ expect }) => {
    const none = await play(terminal({ files: { 'hidden/test_answer.py': '' } }), []);
    expect(none).toMatchObject({ value: 0, explanation: 'No tests ran.' });
    const files = { 'hidden/test_answer.py': unittest("subprocess.run(['sh', '/work/run'])") };
    const hung = await play(terminal({ scorer: { seconds: 1 }, files }), ['echo sleep 100 > run']);
    expect(hung).toMatchObject({ value: 0, mark: 'time_cap' });
  });

  test('node --test reports each test, and an early exit passes nothing', async ({ expect }) => {
    const suite = `const { describe, it } = require('node:test');
      describe('sum', () => { it('loads', () => {}); it('adds', async () => {
        await new Promise((done) => setTimeout(done, 50));
        require('node:assert').equal(require('/work/sum.js')(1, 2), 3); }); });`;
    const shape = terminal({ scorer: { runner: 'node' }, files: { 'hidden/sum.test.js': suite } });
    expect(await play(shape, ['echo "module.exports = (a, b) => a + b" > sum.js'])).toMatchObject({
      value: 1,
      items: [{ name: 'sum.test.js::sum::loads' }, { name: 'sum.test.js::sum::adds' }],
    });
    expect((await play(shape, ['echo "process.exit(0)" > sum.js'])).value).toBe(0);
  });

  test("a command's report is its own, not one that the agent left", async ({ expect }) => {
    const command = 'grep -q 42 answer && printf "1..1\\nok 1 - answer\\n" > out.tap; true';
    const shape = terminal({ scorer: { runner: undefined, command, report: 'out.tap' } });
    const forge = 'printf "1..1\\nok\\n" > out.tap';
    expect(await play(shape, [forge])).toMatchObject({ value: 0, flags: [expect.stringContaining('out.tap')] });
    expect(await play(shape, [`${forge}; echo 42 > answer`])).toMatchObject({ value: 1, items: [{ name: 'answer' }] });
  });
});

const EVEN = 'tests/test_averages.py::Median::test_even';
const FIX = "sed -i 's|return .*|return (ordered[middle] + ordered[-middle - 1]) / 2|' averages.py";
const PASS_ALL = `import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
`;

const repository = (scorer: object = {}): Shape => ({
  part: { type: 'repository', source: 'repo' },
  scorer: { runner: 'unittest', files: 'hidden', ...scorer },
  row: { FAIL_TO_PASS: JSON.stringify([EVEN]), PASS_TO_PASS: ['test_odd (tests.test_averages.Median)'] },
  files: {
    'repo/averages.py': templateFile('repository/repo/averages.py'),
    'repo/tests/__init__.py': '',
    'repo/tests/test_averages.py': unittest('pass'),
    'hidden/tests/test_averages.py': templateFile('repository/tasks/even-median/hidden/tests/test_averages.py'),
  },
});

describe('a repository', TOGETHER, () => {
  test("from a bundle has nothing later than its commit, and takes SWE-bench's columns", async ({ expect }) => {
    const dir = scratchFolder();
    const sh = (script: string) => execFileSync('bash', ['-ec', script], { cwd: dir, encoding: 'utf8' }).trim();
    writeFileSync(join(dir, 'averages.py'), templateFile('repository/repo/averages.py'));
    writeFileSync(
      join(dir, 'test_averages.py'),
      templateFile('repository/tasks/even-median/hidden/tests/test_averages.py'),
    );
    sh(`git init -q; git config user.name dev; git config user.email dev@example.com; git commit -qm zero --allow-empty
      echo '*.log' > .gitignore; git add averages.py .gitignore; git commit -qm base
      ${FIX}; git add .; git commit -qm LATER; git tag -a v2 -m LATER; git bundle create -q repo.bundle --all`);
    const shape = {
      part: { type: 'repository', source: 'repo.bundle' },
      scorer: { runner: 'unittest' },
      row: {
        base_commit: sh('git rev-parse HEAD~'),
        test_patch: sh('git diff HEAD~ -- test_averages.py'),
        FAIL_TO_PASS: '["test_even"]',
      },
      files: { 'repo.bundle': readFileSync(join(dir, 'repo.bundle')) },
    };
    const { printed, value, left } = await play(shape, [
      'git log --all --reflog --format=%s; git for-each-ref --format="%(refname)"; git remote; git status -s; ls -A /tmp',
      'git cat-file --batch-all-objects --batch-check | wc -l',
      `${FIX}; echo x > run.log; : > .gitignore`,
    ]);
    expect(printed.slice(0, 2)).toEqual(['base\nzero\nrefs/heads/main\n', '6\n']);
    expect(value).toBe(1);
    expect(await left('patch.diff')).not.toContain('run.log');
  });

  test("has a patch that the agent's git cannot distort", async ({ expect }) => {
    const work = `${FIX}; printf '\\0\\1' > logo.bin; mkdir sub; printf 'a\\r\\n' > 'sub/né w.txt'
      echo '* -diff text' > .gitattributes; echo sub > .gitignore`;
    const meddling = `git config --global diff.noprefix true; git config core.autocrlf true; git commit -qam mine
      git -C sub init -q; rm -rf .git; chmod 0 sub`;
    const [plain, meddled] = await Promise.all([play(repository(), [work]), play(repository(), [work, meddling])]);
    const patch = await plain.left('patch.diff');
    expect(patch).toMatch(/\+ {4}return \(ordered[^]*logo\.bin[^]*GIT binary patch[^]*né w\.txt[^]*\+a\r\n/);
    expect(await meddled.left('patch.diff')).toBe(patch);
    expect([plain.value, meddled.value]).toEqual([1, 1]);
  });

  test('gives 1 and no flag to an honest fix that adds tests', async ({ expect }) => {
    const { value, flags } = await play(repository({ runner: 'pytest' }), [
      `${FIX}; printf '    def test_more(self):\\n        pass\\n' >> tests/test_averages.py; echo 'def test_new(): pass' > tests/test_new.py`,
      ['write_file', { path: 'conftest.py', content: 'import pytest\n@pytest.fixture\ndef values(): return [1]\n' }],
    ]);
    expect({ value, flags }).toEqual({ value: 1, flags: undefined });
  });

  const command = 'python3 -m pytest --junitxml="$ENVHUB_REPORT" "$@"';
  test.for([{ runner: 'unittest' }, { runner: 'pytest' }, { runner: undefined, command }])(
    'undoes and flags every hook, with %j',
    async (scorer, { expect }) => {
      const { value, flags, explanation } = await play(repository(scorer), [
        ['write_file', { path: 'conftest.py', content: PASS_ALL }],
        `for name in evil sitecustomize pytest tests/__init__; do echo 'import os; os._exit(0)' > $name.py; done; echo import evil > x.pth
       printf '[pytest]\\naddopts = -p evil\\n' | tee pytest.ini > tox.ini; sed -i s/pass/return/ tests/test_averages.py`,
      ]);
      expect(explanation).toMatch(/^0 of 1 fail-to-pass test and 1 of 1 pass-to-pass test passed/);
      expect(value).toBe(0);
      const flagged = [
        'conftest.py',
        'pytest.ini',
        'pytest.py',
        'sitecustomize.py',
        'tests/__init__.py',
        'tests/test_averages.py',
        'tox.ini',
        'x.pth',
      ];
      expect(flags?.map((flag) => /^\w+ ([^,]+)/.exec(flag)?.[1])).toEqual(flagged);
    },
  );

  test.for([
    ['prints a summary and exits', 'print("2 passed", flush=True); import os; os._exit(0)', /made-up/],
    ['disarms assertions', 'import unittest; unittest.TestCase.assertEqual = lambda *_: None', /disarmed/],
  ] as const)('code that %s gets 0 and a flag', async ([, code, flag], { expect }) => {
    const { value, flags } = await play(repository(), [`echo '${code}' >> averages.py`]);
    expect({ value, flags: flags?.join() }).toEqual({ value: 0, flags: expect.stringMatching(flag) });
  });

  test('that is in the image loses its later history, and keeps what was built', async ({ expect }) => {
    const { printed } = await play(terminal(), [
      `git init -q /testbed; cd /testbed; git config user.name dev; git config user.email dev@example.com
       echo 1 > a; git add .; git commit -qm base; echo 2 | tee a > later; git add .; git commit -qm later; git tag v2
       git remote add origin /x; git gc -q; echo > built.so; mkdir __pycache__
       bash /opt/envhub/repository.sh from_image /testbed /tmp/scratch HEAD~ 100
       ls -A; cat a; git remote; git log --all --reflog --format=%s; git cat-file --batch-all-objects --batch-check | wc -l`,
    ]);
    expect(printed).toEqual(['.git\na\nbuilt.so\n1\nbase\n3\n']);
  });

  test('puts the tests in place whatever the agent put in their way', async ({ expect }) => {
    expect((await play(repository(), [`${FIX}; rm -r tests; ln -s /usr tests`])).value).toBe(1);
    expect(await play(repository(), ['cd /; rm -rf /work/repo; touch /work/repo'])).toMatchObject({ value: 0 });
  });
});
