import { describe, expect, test } from 'vitest';
import { refusalOf } from '../../support/archives';
import { inspectLog, logOf, logSample, readResults, zipOf } from '../../support/results';

const readJson = (log: object, options = {}) => readResults('log.json', JSON.stringify(log, null, 1), options);

describe.each(['sums.eval', 'sums-chunked.eval'] as const)('%s, in zstd frames as inspect-ai writes them', (name) => {
  const read = async (options = {}) => {
    const { results } = await readResults(name, inspectLog(name), options);
    return Object.fromEntries(results.map((result) => [`${result.task.id} ${result.trial}`, result]));
  };

  test('gives each epoch with its scores, usage and transcript', async () => {
    const results = await read();
    expect(Object.keys(results)).toHaveLength(6);
    expect(results['right 2']).toMatchObject({
      model: 'mockllm/model',
      task: { prompt: expect.stringMatching(/^What is 1 \+ 1\?/), answer: '2', metadata: { level: 'easy' } },
      outcome: {
        reward: 1,
        scores: [
          { name: 'match', weight: 1, value: 1, extracted: '2', target: '2' },
          { name: 'style', weight: 0, value: 0.5 },
        ],
      },
      usage: { inputTokens: 30, outputTokens: 4, costUsd: null },
      claim: { value: 1 / 3 },
      events: [
        { given: true, message: { role: 'user', content: expect.stringContaining('Think it over.') } },
        { message: { toolCalls: [{ name: 'add', arguments: '{"x":1,"y":1}' }] } },
        { message: { role: 'tool', name: 'add', content: '2' } },
        { message: { role: 'assistant', content: '2' } },
      ],
    });
  });

  test('a limit is scored, and an error is not', async () => {
    expect(await read()).toMatchObject({
      'endless 1': { outcome: { reward: 0 }, stopReason: 'turn_limit' },
      'wrong 2': { outcome: { reward: null, message: expect.stringContaining('The sandbox broke.') } },
    });
  });

  test('another scorer can give the reward, and its NaN is no score', async () => {
    expect(await read({ scorer: 'style' })).toMatchObject({
      'right 1': { outcome: { reward: 0.5 } },
      'wrong 1': { outcome: { reward: 0 } },
      'endless 1': { outcome: { reward: null } },
    });
  });
});

describe('a .json log', () => {
  test('has values of every kind', async () => {
    const values = ['C', 'I', 'P', 'N', 'Yes', false, '0.25', 3, 'unsure', [1]];
    const { rewards } = await readJson(logOf(values.map((value, id) => logSample(id, value))));
    expect(rewards).toEqual([1, 0, 0.5, 0, 1, 0, 0.25, 3, null, null]);
  });

  test('may hold bare NaN, which text is not mistaken for', async () => {
    const input = 'Is "NaN" a number? ]} \\';
    const text = JSON.stringify(logOf([logSample(1, 'BARE', { input }), logSample(2, 1)])).replace('"BARE"', 'NaN');
    const { results, rewards } = await readResults('log.txt', text);
    expect([results[0].task.prompt, rewards]).toEqual([input, [null, 1]]);
  });

  test('a map of values is several scores', async () => {
    const log = logOf([logSample(1, { short: 'I', right: 'C' })]);
    expect((await readJson(log, { scorer: 'match.right' })).rewards).toEqual([1]);
    expect((await refusalOf(readJson(log, { scorer: 'other' }))).message).toContain('match.short, match.right');
  });

  test('attachments are put back, and thinking is kept apart', async () => {
    const content = [
      { type: 'reasoning', reasoning: 'attachment://ab' },
      { type: 'text', text: 'A' },
      { type: 'image' },
    ];
    const sample = logSample(1, 'C', { messages: [{ role: 'assistant', content }], attachments: { ab: 'Hmm.' } });
    const { results } = await readJson(logOf([sample]));
    expect(results[0].events).toMatchObject([{ message: { content: 'A\n[image]', reasoning: 'Hmm.' } }]);
  });

  test("has the last reply's tokens where it counts none for the sample", async () => {
    const sample = logSample(1, 'C', { model_usage: {}, output: { usage: { input_tokens: 66, output_tokens: 2 } } });
    expect((await readJson(logOf([sample]))).results[0].usage).toMatchObject({ inputTokens: 66, outputTokens: 2 });
  });

  test('a score reduced by max is no claim about the mean', async () => {
    const spec = { config: { epochs: 2, epochs_reducer: ['max'] } };
    expect((await readJson(logOf([logSample(1, 'C')], { accuracy: 1, spec }))).results[0].claim).toBeUndefined();
  });
});

test('an unfinished log has only its journal, and what it never ran is an error', async () => {
  const { eval: spec } = logOf([], { spec: { dataset: { sample_ids: [1, '../2'] }, config: { epochs: 2 } } });
  const log = zipOf([
    { name: '_journal/start.json', value: { version: 2, eval: spec } },
    { name: 'samples/../2_epoch_1.json', value: logSample('../2', 'I') },
    { name: 'samples/../2_epoch_1.json', value: logSample('../2', 'C') },
  ]);
  const { rewards, warnings } = await readResults('log.eval', log);
  expect(rewards).toEqual([1, null, null, null]);
  expect(warnings).toEqual(['The log is unfinished: its status is "started".']);
});

describe('what is refused', () => {
  const header = { name: 'header.json', value: logOf([]) };
  const sample = { name: 'samples/1_epoch_1.json', value: logSample(1, 'C') };
  const flipped = inspectLog('sums.eval');
  flipped[flipped.indexOf('samples/right_epoch_1.json') + 200] ^= 1;
  const whole = JSON.stringify(logOf([logSample(1, 'C'), logSample(2, 'C', { input: 5 })]), null, 1);

  test.each([
    ['no samples', JSON.stringify(logOf([], { accuracy: 1 })), 'The log holds no samples'],
    ['no scores', JSON.stringify(logOf([logSample(1, 0, { scores: {} })])), 'Run `inspect score`'],
    ['a bad sample', whole, /log:\d+: samples\[1\], input: This is not as Inspect writes it/],
    ['half a .json log', whole.slice(0, -30), 'The file ends before the log does.'],
    ['half an archive', inspectLog('sums.eval').subarray(0, 5000), 'damaged or cut short'],
    ['a flipped bit', flipped, 'log: samples/right_epoch_1.json: The archive is damaged'],
    ['an entry that outgrows its size', zipOf([header, { ...sample, size: 10 }]), 'The archive is damaged'],
    ['an entry past the limit', zipOf([header, { ...sample, size: 2 ** 30 }]), 'One entry can take 256 MB at most.'],
    ['a workbook', zipOf([{ name: 'xl/workbook.xml', value: {} }]), 'Save the workbook as CSV.'],
  ])('%s', async (_, content, message) => {
    expect((await refusalOf(readResults('log', content))).message).toMatch(message);
  });
});
