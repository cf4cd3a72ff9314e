import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { parseJson } from '@/lib/core/json';
import { scorer, SEEDED } from './scoring';

const number = scorer('number');
const tex = String.raw;

describe('finding the number in a reply', () => {
  test.each([
    ['315', tex`\boxed{315}, checking again, \boxed{315}`],
    ['7', tex`\boxed{5}. No, wait: \boxed{7}. That took 2 tries.`],
    ['58', '2*140 = 280. Final answer: **58**'],
    ['58', '**Final Answer**\n\n\\[\n58\n\\]\nThat is 2 more than before.'],
    ['58', 'The answer is 2 * 29 = 58 eggs over 3 days.'],
    ['58', 'The answer is 58, since 60 - 58 = 2.'],
    ['58', 'Final answer: in 3 days she makes $58.'],
    ['58', 'Answer: first add 3 and 4.\nThen we reach 58'],
    ['58', '<answer>58</answer> Confidence: 90'],
    ['58', '#### 1. Add\n3 + 4\n#### 2. Finish\nWe reach 58'],
    ['58', 'So 9 * 2 = 18\n#### 58'],
    ['18', 'She makes **$18** on each of the 7 days.'],
    ['18', '**Step 1:** she makes 18.'],
    ['18', 'She sells **9** eggs, so 9 * 2 = 18'],
    ['12', 'It is 12, not 13.'],
    ['12', 'Out of 20, 12 remain.'],
    ['12', 'It rose from 10 to 12.'],
    ['12', 'The answer is 12, 2 more than before.'],
    ['120', 'Answer: 120 minutes, or 2 hours'],
    ['12', '**Answer:**\n1. Double 6.\n2. That makes 12.'],
    ['120', 'Answer: 120 minutes = 2 hours'],
    ['18', 'Final answer: 9 eggs × $2 per egg = $18'],
    ['18', 'The answer is 9 eggs/day x 2 days = 18 eggs over 2 days.'],
    ['18', 'Answer: 18 eggs - 2 more than before'],
    ['18', '{"answer": 18, "confidence": 0.9}'],
    ['18', '{"final_answer": "18", "steps": 3}'],
    ['18', '#### Answer\n\n**18**\n\nCheck: 16 - 7 = 9'],
    ['18', '## Answer\n16 - 7 = 9\n9 * 2 = 18'],
    ['1250', 'She pays $1,250.00.'],
    ['1250', tex`\boxed{\$1{,}250}`],
    ['1250', tex`\boxed{1\,250 \text{ dollars}}`],
    ['1,250', '1\u202f250 €'],
    ['125000', '₹1,25,000'],
    ['-6', 'It is −6.'],
    ['-6', 'It is **-6**°C'],
    ['-6', 'It is negative 6'],
    ['-6', tex`\boxed{- 6}`],
    ['-6', 'A loss: -$6'],
    ['-6', 'A loss: $-6'],
    ['19', 'It was COVID-19'],
    ['12', 'See pages 10-12'],
    ['6', 'The total:\n- 6 apples'],
    ['5', 'It is a 5-day trip.'],
    ['0.75', '3/4'],
    ['3/4', '.75'],
    ['1/3', tex`\boxed{\dfrac{2}{6}}`],
    ['-0.5', tex`$-\frac12$`],
    ['2.5', '2 1/2 cups'],
    ['2.5', '2½ cups'],
    ['2.5', tex`\boxed{2\frac{1}{2}}`],
    ['1500', '1.5e3'],
    ['0.0015', tex`1.5 \times 10^{-3}`],
    ['1500', '1.5 × 10³'],
    ['1000', '10^3'],
    ['1800000', '$1.8 million'],
    ['300', '300K'],
    ['25', 'The area is 25 m^2.'],
    ['25', 'The area is 25cm².'],
    ['25', '25 kg of CO2'],
    ['90', tex`\boxed{90^\circ}`],
    ['42', '答案是４２。'],
    ['42', 'So...42!'],
    ['0', '-0.0'],
  ])('target %s passes %j', (target, reply) => {
    expect(number(target, reply)).toMatchObject({ value: 1, mark: null });
  });

  test.each([
    ['8', 'It is 38', '38'],
    ['-6', '6', '6'],
    ['6', '-6', '-6'],
    ['-12', 'See pages 10-12', '12'],
    ['250', '$1,250', '1250'],
    ['5', '0.5', '0.5'],
    ['4', '3/4', '3/4'],
    ['1/3', '0.3333333333333333', '0.3333333333333333'],
    ['2', '2 billion', '2 billion'],
    ['280', '2*140 = 280. Final answer: **58**', '58'],
    ['9007199254740993', '9007199254740992', '9007199254740992'],
  ])('target %s fails %j, which gives %s', (target, reply, extracted) => {
    expect(number(target, reply)).toMatchObject({ value: 0, extracted, target, mark: null });
  });

  test.each([
    '',
    'I do not know.',
    'The answer is 12 or 13.',
    'It is 13 or 12',
    'Answer: 12 eggs or 13 eggs',
    '10, 11, 12 eggs',
    '10, 11, 12',
    '10\n11\n12',
    tex`\boxed{12, 13}`,
    tex`\boxed{\sqrt{12}}`,
    tex`\boxed{12\pi}`,
    tex`12 is a start. \boxed{\text{none}}`,
    'The answer is 12 + 5',
    'The answer is not 12.',
    'At 3:12',
    '12/0',
    '12e99999999999',
  ])('%j gives no answer', (reply) => {
    expect(number('12', reply)).toMatchObject({ value: 0, extracted: null, target: '12', mark: 'no_answer' });
  });

  test('a repeated prompt is no answer, even when it ends in the target', () => {
    const prompt = 'Halve 8, then add 0 to 4';
    expect(scorer('number', {}, { prompt })('4', prompt).mark).toBe('no_answer');
    expect(scorer('number', {}, { prompt })('4', `${prompt}\nIt is 4.`).value).toBe(1);
  });
});

describe('options', () => {
  test.each([
    ['ignore', [1, 0, 1, 1]],
    ['fraction', [0, 1, 1, 0]],
    ['strict', [0, 0, 1, 0]],
  ])('percent: %s', (percent, values) => {
    const score = scorer('number', { percent });
    const verdicts = [score('40', '40%'), score('0.4', '40 percent'), score('40%', tex`40\%`), score('40%', '40')];
    expect(verdicts.map(({ value }) => value)).toEqual(values);
  });

  test('a tolerance includes its edge, with no rounding', () => {
    const score = scorer('number', { tolerance: 0.1 });
    expect(['1.1', '0.9', '1.1000000000000000001'].map((reply) => score('1', reply).value)).toEqual([1, 1, 0]);
    const relative = scorer('number', { relativeTolerance: 0.01 });
    expect(['-202', '-202.01'].map((reply) => relative('-200', reply).value)).toEqual([1, 0]);
  });

  test('with patterns, the last match counts and nothing else in the reply does', () => {
    const score = scorer('number', { extract: tex`A:\s*(.+)`, target: tex`####\s*(.+)` });
    const answer = '3 * 1000 = 3000\n#### 3,000';
    expect(score(answer, 'A: 5\r\nA: 3000 eggs in 2 days\r\nBye 7')).toMatchObject({ value: 1, target: '3000' });
    expect(score(answer, 'It is 3000').mark).toBe('no_answer');
    expect(score(answer, "A: 3000+John's age").mark).toBe('no_answer');
  });

  test('a pattern that reads to the end for every match is stopped, and the 0 is marked', () => {
    const score = scorer('number', { extract: '7.*z|7' });
    expect(score('7', '7 '.repeat(30))).toMatchObject({ value: 1, mark: null });

    let clock = 0;
    const slowMachine = vi.spyOn(performance, 'now').mockImplementation(() => (clock += 3000));
    onTestFinished(() => slowMachine.mockRestore());
    expect(score('7', '7 '.repeat(30))).toMatchObject({ value: 0, mark: 'time_cap' });
    expect(score('7', '7 '.repeat(20))).toMatchObject({ value: 1, mark: null });
  });
});

describe('targets', () => {
  test('may be JSON numbers of any size, lists, or worked solutions that state their answer', () => {
    expect(number(parseJson('9007199254740993'), '9,007,199,254,740,993').value).toBe(1);
    expect(number(0, '0').value).toBe(1);
    expect(number(1e-7, '0.0000001').value).toBe(1);
    expect(number([2, -2], '-2').value).toBe(1);
    expect(number('9 * 2 = 18\n#### 18', '18').value).toBe(1);
  });

  test.each([[null], [''], [[]], ['many'], ['3 cats and 4 dogs'], [tex`2\pi`]])(
    '%j is the fault of the environment, whatever was replied',
    (answer) => {
      expect(() => number(answer, '')).toThrow(expect.objectContaining({ kind: 'environment' }));
    },
  );
});

test('any whole number passes in any usual dress, and its neighbour fails', () => {
  const dress = fc.constantFrom('#', 'So it is #.', '**#**', tex`\boxed{#}`, '1 + 1 = 2\nAnswer: # km', '(#.00)');
  fc.assert(
    fc.property(fc.bigInt(-(10n ** 30n), 10n ** 30n), dress, fc.boolean(), (value, form, grouped) => {
      const reply = form.replace('#', grouped ? value.toLocaleString('en-US') : String(value));
      expect(number(String(value), reply).value).toBe(1);
      expect(number(String(value + 1n), reply).value).toBe(0);
    }),
    SEEDED,
  );
});

test('a list of guesses passes for none of them', () => {
  const guesses = fc.uniqueArray(fc.integer({ min: 0, max: 99 }), { minLength: 2, maxLength: 8 });
  const joint = fc.constantFrom(', ', ' or ', '; ', ' ');
  fc.assert(
    fc.property(guesses, joint, fc.constantFrom('', 'The answer is '), (values, separator, lead) => {
      for (const value of values) expect(number(value, lead + values.join(separator)).value).toBe(0);
    }),
    SEEDED,
  );
});
