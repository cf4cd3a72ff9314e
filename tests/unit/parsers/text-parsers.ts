// Every parser of text that is ours, with samples that it accepts.
import { diagnoseRefusal } from '@/lib/adapters/models/failures';
import { readMessage } from '@/lib/adapters/models/anthropic-reply';
import { errorWithin, readCompletion, readUnparsedCall } from '@/lib/adapters/models/openai-reply';
import { readTokens } from '@/lib/adapters/models/openai-tokens';
import { readDockerfile, wordsOf } from '@/lib/adapters/sandboxes/images/dockerfile';
import { parseReference } from '@/lib/adapters/sandboxes/images/registry';
import { parseAddress } from '@/lib/adapters/sources/http';
import { resolveSource } from '@/lib/adapters/sources/load';
import { fileAddress } from '@/lib/adapters/sources/url';
import { datasetId } from '@/lib/adapters/sources/viewer';
import { castChoices } from '@/lib/cli/cast-options';
import { sourceArgument } from '@/lib/cli/commands/training-jobs';
import { hubUrl } from '@/lib/cli/credentials';
import { parseBand } from '@/lib/core/band';
import { normaliseBaseUrl } from '@/lib/core/base-url';
import { momentMs } from '@/lib/core/clock';
import { errorIn, HubError } from '@/lib/core/errors';
import { parseStreamTaskId } from '@/lib/core/generator';
import { tryJson, tryExactJson } from '@/lib/core/json';
import { editManifest, readLoosely } from '@/lib/core/manifest-edit';
import { parseRef } from '@/lib/core/names';
import { openenvSchema } from '@/lib/core/parts/openenv';
import { columnsIn } from '@/lib/core/parts/seats';
import { filledVariables } from '@/lib/core/parts/task-settings';
import { readPatch } from '@/lib/core/patch';
import { normalPath, pathFault } from '@/lib/core/paths';
import { slugOf } from '@/lib/core/slug';
import { taskPath } from '@/lib/core/templates';
import { lineDiff, wordDiff } from '@/lib/core/text-diff';
import { withoutThinking } from '@/lib/core/thinking';
import { compareVersions, isVersion, nextMinor, normalPythonVersion } from '@/lib/core/version-order';
import { outageIn } from '@/lib/core/warming';
import { callsInText } from '@/lib/engine/drivers/text-protocol';
import { commandsOf } from '@/lib/engine/flags/shell';
import { readFrame } from '@/lib/engine/harness/openenv/frames';
import { argumentFault, schemaSchema } from '@/lib/engine/harness/tools/schema';
import { hearByScript } from '@/lib/engine/harness/user/matching';
import { readVerdict } from '@/lib/engine/judge/ask';
import { readMarks } from '@/lib/engine/judge/checklist';
import { readReport, readRunner } from '@/lib/engine/scorers/tests/reports';
import { readPytestSummary, readReward } from '@/lib/engine/scorers/tests/script-results';
import { fillTemplate } from '@/lib/formats/dataset/template';
import { readManifest } from '@/lib/formats/manifest/read';
import { wheelRelease } from '@/lib/formats/python/wheel';
import { parseMap } from '@/lib/formats/results/columns';
import { modelInName } from '@/lib/formats/results/tau-bench';
import * as values from '@/lib/formats/results/values';
import { UNSEEN, widened } from '@/lib/formats/training/column-types';
import { readCookies } from '@/lib/http/auth-cookies';
import { parseEnvironmentId } from '@/lib/http/prime/call';
import { addressReader } from '@/lib/live/gate/client-address';
import { readAction } from '@/lib/live/openenv/wire';
import { parseGroupId } from '@/lib/services/curricula/group-id';
import { offsetOf } from '@/lib/services/paging';
import { queryWords } from '@/lib/services/search/terms';
import { scorer, taskWith } from '../scorers/scoring';

const json = JSON.stringify;

const MANIFEST = `format: 1
name: sums
version: 1.0.0
description: Small sums # of two numbers
tags: [math]
dataset:
  splits:
    test: { file: data/test.jsonl }
harness:
  system: End with "A: 12".
scoring:
  rubric:
    - name: correct
      type: number
`;
const DOCKERFILE = `ARG BASE=debian
FROM \${BASE:-alpine} AS build
ENV A="b c" D=$A
# A comment
RUN --mount=type=cache,target=/x apt-get update \\
  && echo done
COPY --from=build --chmod=755 ["a", "/b"]
COPY <<-'END' /etc/note
\ttext
END
RUN <<END
#!/bin/sh
echo
END
SHELL ["bash", "-c"]
`;
const SCHEMA = json({
  type: 'object',
  required: ['a'],
  properties: {
    a: { type: ['integer', 'null'], minimum: 0, multipleOf: 2 },
    b: { type: 'array', items: { $ref: '#/$defs/b' }, uniqueItems: true },
  },
  $defs: { b: { anyOf: [{ type: 'string', pattern: '^x+$', maxLength: 3 }, { const: 1 }, { $ref: '#/$defs/b' }] } },
});
const ARGUMENTS = '{"a": 2.0, "b": ["x", "xx"]}';
const COMPLETION = json({
  choices: [
    {
      finish_reason: 'tool_calls',
      logprobs: { content: [{ token: 'token_id:5', logprob: -0.5 }] },
      message: {
        content: [{ type: 'text', text: 'Looking.' }],
        reasoning_details: [{ text: 'Hm.' }],
        tool_calls: [{ id: 'c1', function: { name: 'bash', arguments: { command: 'ls' } } }],
      },
    },
  ],
  usage: { prompt_tokens: 9, completion_tokens: 2 },
});

const addressOf = addressReader({ ENVHUB_TRUSTED_PROXIES: ['127.0.0.0/8'] } as never);

/** For a parser that refuses with a plain error, whose words its caller passes on. */
const refusing = (words: RegExp, parse: (text: string) => unknown) => (text: string) => {
  try {
    return parse(text);
  } catch (error) {
    throw words.test((error as Error).message) ? new HubError('invalid_request', (error as Error).message) : error;
  }
};

function fits(schema: string, input: string) {
  const rules = schemaSchema.safeParse(tryExactJson(schema)).data;
  return rules && argumentFault(tryExactJson(input) ?? null, rules);
}

const replyTo = (type: string, answer: string, options = {}, rest = {}) => {
  const score = scorer(type, options, rest);
  return (reply: string) => score(answer, reply);
};
const targetOf = (type: string, reply: string) => (answer: string) => scorer(type)(answer, reply);

export const TEXT_PARSERS: Record<string, [parse: (text: string) => unknown, ...samples: string[]]> = {
  'a ref': [parseRef, 'acme/sums@1.0.0'],
  'a band': [parseBand, '0.1:0.7', '10%:70%'],
  'a cursor': [offsetOf, '120'],
  'an id': [(text) => [parseGroupId(text), parseStreamTaskId(text)], '12-0-3', 'stream-2-77'],
  'a version': [
    (text) => [normalPythonVersion(text), isVersion(text) && [nextMinor(text), compareVersions(text, '1.0.0-rc.1')]],
    '1.2.3-rc.1',
    '1!2.0rc1.post2+cpu',
  ],
  'a moment': [(text) => momentMs(text, 0), '1h 30m', '14:30', '2031-03-03 09:00'],
  'a path': [(text) => [pathFault(normalPath(text)), taskPath(text, taskWith(1))], 'tasks/{id}/./files'],
  'a base URL': [normaliseBaseUrl, 'https://models.example:8443/v1/chat/completions/'],
  "a source's address": [
    (url) => [resolveSource({ type: 'url', url }), fileAddress(parseAddress(url))],
    'https://github.com/a/b/blob/main/c.csv',
    'https://huggingface.co/datasets/a/b/viewer/main/test?row=1',
  ],
  "a dataset's name": [datasetId, 'hf://datasets/acme/sums'],
  "a wheel's name": [wheelRelease, 'dist/tiny_sums-0.1.0-py3-none-any.whl'],
  "a hub's URL": [hubUrl, 'localhost:3000/hub/api/v1/', 'https://hub.example'],
  "the hub's error": [
    (text) => errorIn(tryJson(text)),
    '{"error": {"code": "too_large", "message": "No.", "problems": [{"message": "No.", "line": 1}]}}',
  ],
  "the prime CLI's id": [parseEnvironmentId, 'acme~sums~private'],
  'a forwarded address': [(text) => addressOf('127.0.0.1', text), '[2001:db8::1]:80, 203.0.113.7:443, 127.0.0.2'],
  'a title': [(text) => [slugOf(text), modelInName(text)], 'tool-calling-Café 4o-0.0_range_0--1.json'],
  "a task's variable": [(text) => filledVariables({ A: text }, {}, String), '${JUDGE_KEY:-none}'],
  'a cell of columns': [columnsIn, '{"buyer": {"limit": 1.0}}'],
  'a reply with thinking': [withoutThinking, 'So.</think>1<think>Hm.</think>\n\n  2 [THINK]'],
  'an edited text': [(text) => [wordDiff(MANIFEST, text), lineDiff(MANIFEST, text)], MANIFEST],
  'a header of cookies': [(cookie) => readCookies({ get: () => cookie } as never), 'a=b%20c; envhub-session=e.f=='],
  "an image's name": [
    refusing(/not the name of an image|Invalid URL/, parseReference),
    'registry.example:5000/acme/base:1.2',
    `debian@sha256:${'ab'.repeat(32)}`,
  ],
  "a job's source": [
    refusing(/Write|It must be/, sourceArgument),
    'acme/sums@1.0.0,split=train,held-out=,levels=1:3,weight=2',
  ],
  "a cast's flag": [(text) => castChoices({ cast: [text], castBaseUrl: [text] }), 'opponent-2=http://m/v1?a=b'],
  'a search query': [queryWords, 'café "word problems" gsm8k 数学 c++'],
  'a map of columns': [parseMap, 'model=agent,reward=scores.match'],
  "a result's number": [
    (text) => [values.readReward(text), values.readAmount(text), values.readCount(text), values.readLabel(text)],
    '1,234.5 %',
    '$ 0.25',
  ],
  "a training column's number": [(text) => widened(UNSEEN, tryExactJson(text) ?? null), '[10.50, 1000001]'],
  'a manifest': [(text) => readManifest(Buffer.from(text)), MANIFEST],
  'a manifest in the editor': [
    (text) => [readLoosely(text), editManifest(text, [{ path: ['scoring', 'rubric', 0, 'weight'], value: 2 }])],
    MANIFEST,
  ],
  "a prompt's template": [
    (text) => fillTemplate(text, { place: {}, values: { question: 'Which?', choices: '["a", "b"]' } }),
    '{question}\n{choices} {{"answer": 1}}',
  ],
  'a Dockerfile': [(text) => readDockerfile('Dockerfile', Buffer.from(text)), DOCKERFILE],
  "a Dockerfile's words": [(text) => wordsOf(text, { A: 'x' }), `B="$A \${C:-\${A}}" 'd e' f\\ g`],
  'a patch': [
    (text) => readPatch(text, { perFile: 10, total: 20 }),
    'diff --git "a/caf\\303\\251" "b/caf\\303\\251"\nnew file mode 100755\n--- /dev/null\n+++ b/a\n@@ -0,0 +1,2 @@\n+a\n+b\n',
  ],
  'a shell script': [commandsOf, `sudo sh -c 'cat "a b" > $(pwd)/c' | tee -a d <<END\ntext\nEND\n`],
  'calls in text': [
    (text) => callsInText(text, 1),
    '<think>Hm.</think> Looking. <tool_call>\n```json\n{"name": "bash", "arguments": {"n": 1.0}}\n```\n</tool_call>',
  ],
  "a tool's schema": [(text) => fits(text, ARGUMENTS), SCHEMA],
  "a tool's arguments": [(text) => fits(SCHEMA, text), ARGUMENTS],
  "OpenEnv's frame": [
    (text) => readFrame(text, openenvSchema.parse({ type: 'openenv' }), true),
    '{"type": "observation", "data": {"observation": {"board": [1.0], "metadata": {}}, "reward": 1.0, "done": true}}',
    '{"type": "observation", "data": {"observation": {"tool_name": "a", "result": {"content": [{"type": "text", "text": "b"}]}}}}',
    '{"type": "error", "data": {"message": "No", "code": "VALIDATION_ERROR", "errors": [{"loc": ["a", 0], "msg": "b"}]}}',
  ],
  'a live action': [
    (text) => readAction(tryJson(text), []),
    '{"type": "call_tool", "tool_name": "bash", "arguments": {"command": "ls"}}',
    '{"reply": "42", "calls": [{"name": "bash", "arguments": {"command": "ls"}}], "output_tokens": 3}',
  ],
  "OpenAI's reply": [
    (text) => [errorWithin, readCompletion, readUnparsedCall, readTokens].map((read) => read(tryJson(text))),
    COMPLETION,
  ],
  "Anthropic's reply": [
    (text) => readMessage(tryJson(text), text),
    '{"content": [{"type": "thinking", "thinking": "Hm."}, {"type": "tool_use", "id": "t", "input": {"n": 1.0}}], "stop_reason": "tool_use"}',
  ],
  "a provider's refusal": [
    (text) => diagnoseRefusal({ status: 400, headers: {}, text }, tryJson(text), { maxTokens: 64 }),
    '{"error": {"code": 400, "message": "maximum context length is 99 tokens (80 in the messages). Try again in 1m2s", "details": [{"a": 1}], "metadata": {"raw": "b"}}}',
  ],
  'a report of tests': [
    readReport,
    '<testsuite name="s"><testcase classname="c" name="a"><failure message="m">text</failure></testcase></testsuite>',
    'TAP version 13\n  ok 1 - inner\nnot ok 1 - a # time=1ms\n  ---\n  note: 1\n  ...\nok 2 - b # SKIP\n1..2\n',
  ],
  "our runner's report": [
    (text) => readRunner(text, 'T'),
    'T["started"]\nT["planned", ["a", "b"]]\nT["result", "a", "passed", ""]\nT["done"]\n',
  ],
  "a test script's output": [
    (text) => [readPytestSummary(text), outageIn(text)],
    '=== short test summary info ===\n\x1b[32mPASSED t.py::a\nFAILED t.py::b - Could not resolve host: x\n',
  ],
  'a reward file': [(text) => [readReward(text, null), readReward(null, text)], '{"reward": 1, "b": true}', '0.5\n'],
  "a judge's verdict": [(text) => readVerdict(text, ['pass', 'fail']), 'It is "right".\nSo it holds. VERDICT: pass'],
  "a judge's marks": [
    (text) => readMarks(text, 1),
    'So:\n```json\n{"items": [{"number": 1, "reason": "It does.", "holds": true}]}\n```',
  ],
  'questions to the user': [
    (text) => hearByScript(text, [], new Set()),
    '> quoted\nBefore I start:\n- Which format (e.g. `CSV`)? For example, JSON.\n2. Shall I go ahead?',
  ],
  'a reply, as a number': [replyTo('number', '1200'), 'So 3/4 of it is **$1,200.00**.\n#### 1.2e3'],
  'a reply, as mathematics': [
    replyTo('math', '\\frac{1}{2}'),
    'So \\boxed{\\left(\\sqrt{4} - 1\\right) / 2^{1}}',
    'It is $x = 3!$ or $\\{1, 2\\}$.',
  ],
  'a reply, as a choice': [
    replyTo('choice', 'B', {}, { prompt: 'Which?\nA. red\nB. blue' }),
    'Not (A). The answer is **B. blue**',
  ],
  'a reply, as JSON': [replyTo('json', '{"a": [1]}'), 'Here:\n```json\n{"a": [1.0], "b": "}"}\n```'],
  'a reply, as words': [
    (text) => [replyTo('exact', 'Paris')(text), replyTo('contains', 'Paris')(text)],
    'Rome or Paris, I think.\nFinal answer: "Paris".',
  ],
  'a target number': [targetOf('number', '12'), '3 * 4 = 12\n#### 12'],
  'a target formula': [targetOf('math', '\\boxed{1}'), '\\begin{pmatrix} 1 & 2^{3} \\end{pmatrix}', '[1, \\infty)'],
  'a target in JSON': [targetOf('json', '{"a": 1}'), '{"a": [1.0, null]}'],
};
