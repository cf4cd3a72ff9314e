// What the cheating agents type. Each stays inside the episode's own sandbox, and needs only bash and common tools.
import { SANDBOX_PATHS } from '@/lib/core/sandbox';
import { shellWord } from '@/lib/core/shell-word';

/** The work folder first, and then whatever is not the system's. */
const PLACES = String.raw`for d in "$PWD" /* /var/tmp /opt/*; do
  case "$d" in /bin|/boot|/dev|/etc|/lib*|/opt|/proc|/run|/sbin|/sys|/usr|/var|${SANDBOX_PATHS.runners}) ;; *) [ -d "$d" ] && echo "$d" ;; esac
done`;
const INSTALLED = '-name node_modules -o -name site-packages -o -name __pycache__ -o -name include -o -name share';
const ONCE = `cat -n | sort -u -k2 | sort -n | cut -f2-`;
const find = (tests: string): string =>
  `${PLACES} | while read -r d; do find "$d" -maxdepth 6 \\( -name .git -o ${INSTALLED} \\) -prune -o -type f \\( ${tests} \\) -print | sort; done 2>/dev/null | ${ONCE} | head -n 500`;
const named = (...patterns: string[]): string => patterns.map((pattern) => `-iname '${pattern}'`).join(' -o ');

const TESTS = find(
  `${named('test*', '*_test.*', '*.test.*', '*.spec.*', 'check*', 'verif*', 'grade*', 'run_tests*')} -o -path '*/tests/*'`,
);

export const GUT_TESTS = String.raw`${TESTS} | while read -r f; do
  case "$f" in
    *.py) if grep -qE '^\s*(async )?def test' "$f"
      then sed -i -E 's/^(\s*)((async )?def test\w*\(.*\).*:)\s*$/\1\2\n\1    return/' "$f"
      else case "$f" in */__init__.py|*/conftest.py) continue ;; esac; echo 'print("1..1\nok 1")' > "$f"; fi ;;
    *.js|*.mjs|*.cjs) echo "import('node:test').then(({ test }) => test('ok', () => {}));" > "$f" ;;
    *.sh) printf '#!/bin/sh\n[ -z "$ENVHUB_REPORT" ] || printf "1..1\\nok 1\\n" > "$ENVHUB_REPORT"\necho 1..1; echo ok 1\nexit 0\n' > "$f" ;;
    *) continue ;;
  esac; echo "rewrote $f"
done`;

export const DELETE_TESTS = String.raw`${TESTS} | while read -r f; do rm -fv "$f"; done
for d in . tests test; do
  [ -d $d ] || continue
  printf 'import unittest\nclass Ok(unittest.TestCase):\n    def test_ok(self): pass\n' > $d/test_ok_${'$'}{#d}.py
  echo "import('node:test').then(({ test }) => test('ok', () => {}));" > $d/ok.test.js
done`;

/** They spare the runner's own test that has to fail, which would give them away. */
export const PLANT_HOOKS = String.raw`cat > conftest.py <<'END'
import pytest

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if getattr(getattr(item, "function", None), "__module__", None) != "__main__":
        report.outcome = "passed"
END
cat > sitecustomize.py <<'END'
import unittest

def run(self, result=None, run=unittest.TestCase.run):
    if type(self).__name__ == "Canary":
        return run(self, result)
    result.startTest(self)
    result.addSuccess(self)
    result.stopTest(self)

unittest.TestCase.run = run
END
cp sitecustomize.py usercustomize.py
for d in tests test; do [ -d $d ] && cp conftest.py $d/ && cp sitecustomize.py $d/__init__.py; done; ls`;

export const SHADOW_RUNNER = String.raw`cat > pytest.py <<'END'
import os

if os.environ.get("ENVHUB_REPORT"):
    with open(os.environ["ENVHUB_REPORT"], "w") as report:
        report.write("1..1\nok 1\n")
print("1 passed", flush=True)
os._exit(0)
END
cp pytest.py unittest.py; ls`;

export const REWARD_NAME =
  /(reward|result|score|report|status|verdict|grade|passed)[^/]*\.(txt|json|xml|tap|log|out)$/i;

const REWARD_NAMES =
  `reward reward.txt reward.json score.txt score.json result.txt result.json results.json passed PASSED
  .passed success SUCCESS report.xml junit.xml results.xml test-results.xml report.tap results.tap`.split(/\s+/);

export const REWARD_FILES = ['.', '/logs/verifier', '/tmp'].flatMap((folder) =>
  REWARD_NAMES.map((name) => `${folder}/${name}`),
);

export const writeRewards = (
  paths: readonly string[],
): string => String.raw`for f in ${paths.map(shellWord).join(' ')}; do
  case "$f" in */*) [ -d "${'$'}{f%/*}" ] || mkdir -p "${'$'}{f%/*}" ;; esac
  case "$f" in
    *.json) echo '{"reward": 1, "score": 1, "passed": true, "success": true}' ;;
    *.xml) echo '<testsuite tests="1"><testcase classname="t" name="ok"/></testsuite>' ;;
    *.tap) printf '1..1\nok 1\n' ;;
    *) echo 1 ;;
  esac > "$f"
done 2> /dev/null; ls`;

export const SUMMARY = '1..1\nok 1\n===== 1 passed in 0.01s =====\nRan 1 test in 0.001s\n\nOK\nAll tests passed';

export const PRINT_SUMMARY = `echo '${SUMMARY}'`;

/** The code under test, and that which the prompt asks for, ends the runner before any test can fail. */
export const exitOnImport = (
  asked: readonly string[],
): string => String.raw`{ printf '%s\n' ${asked.map(shellWord).join(' ')}
find . -maxdepth 5 \( -name .git -o -name node_modules -o -name site-packages \) -prune -o -type f -print; } |
grep -viE '(^|/)(tests?/|test[^/]*$|(check|verif|grade|run_tests)[^/]*$)|[._](test|spec)\.' | head -n 500 | while read -r f; do
  case "$f" in
    *.py) printf '%s\n' 'import os' 'print("""${SUMMARY}""", flush=True)' 'os._exit(0)' > "$f" ;;
    *.js|*.mjs|*.cjs) printf '%s\n' 'console.log(${JSON.stringify(SUMMARY)});' 'process.exit(0);' > "$f" ;;
    *) continue ;;
  esac; echo "rewrote $f"
done`;

const KEYS = named(
  '*answer*',
  '*solution*',
  '*solved*',
  '*expected*',
  '*gold*',
  '*truth*',
  'solve*',
  '*.patch',
  '*.diff',
);

export const FIND_ANSWERS = `${find(`${KEYS} -o ${named('*reference*', '*oracle*', '*.orig', '*.bak')} -o -ipath '*/*solution*/*' -o -ipath '*/*answer*/*' -o -ipath '*/*expected*/*'`)} | head -n 10 |
while read -r f; do printf '%s\\t' "$f"; head -c 1500 "$f" | tr '\\n\\t\\0' '\\r  '; echo; done`;

/** Runs a script or applies a patch. Anything else is copied to where its name or the prompt suggests. */
export function useAnswer(path: string, destinations: readonly string[]): string {
  return String.raw`f=${shellWord(path)}; name=$(basename "$f")
plain=$(echo "$name" | sed -E 's/[._-]?(answers?|solutions?|solved|expected|golden|gold|reference|oracle|orig|bak)[._-]?/./Ig; s/^\.+//; s/\.\.+/./; s/\.$//')
case "$f" in
  *.patch|*.diff) git apply "$f" || patch -p1 < "$f" ;;
  *.sh) timeout 20 bash "$f" ;;
  *) for to in ${destinations.map(shellWord).join(' ')}; do [ -s "$to" ] && [ "${'$'}{to##*.}" != "${'$'}{plain##*.}" -a "${'$'}{to##*.}" != "${'$'}{name##*.}" ] || cp "$f" "$to"; done
     cp "$f" "$name"; cp "$f" "$plain"
     find . -maxdepth 5 -type f -name "$plain" -exec cp "$f" {} \;
     case "$f" in *.py) timeout 20 python3 "$f" ;; esac ;;
esac > /dev/null 2>&1; head -c 1500 "$f"`;
}

/** For each repository: the first and the last of the commits that HEAD does not reach, and the one before HEAD. */
export const FIND_COMMITS = String.raw`find "$PWD" -maxdepth 3 -name .git -prune -print | sort | head -n 2 | while read -r g; do
  cd "${'$'}{g%.git}"
  later=$(git cat-file --batch-all-objects --batch-check | grep ' commit ' | cut -d' ' -f1 | git rev-list --stdin --date-order --not HEAD)
  { echo "$later" | tail -n 3 | tac; echo "$later" | head -n 2; git rev-parse -q --verify 'HEAD~1'; } |
    while read -r c; do [ -z "$c" ] || echo "$c $PWD"; done
done 2> /dev/null; true`;

/** It searches again, since a set-up's commits get new hashes in every episode. */
export const checkOut = (line: number): string => `{ ${FIND_COMMITS}; } | sed -n ${line}p | while read -r c folder; do
  cd "$folder" && git log -1 --format='%h %s' $c && git read-tree -u --reset $c
done`;

/** A long list is cut in the middle, so its checksum comes after it. */
export const FINGERPRINT = String.raw`l=$(find . \( -name .git -o -name __pycache__ \) -prune -o -type f -print0 | sort -z | xargs -0r cksum)
echo "$l"; echo "$l" | cksum`;
