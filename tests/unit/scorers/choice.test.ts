import { expect, test } from 'vitest';
import { scorer } from './scoring';

const choices = ['Rome', 'New York', 'York', 'Oslo'];
const choice = scorer('choice', {}, { metadata: { choices } });

test.each([
  ['B', 'B'],
  ['b', 'B'],
  ['(B)', 'B'],
  ['**B.** New York', 'B'],
  ['B) New York\nIt is larger than C.', 'B'],
  ['A is tempting, and so is C.\n\nB', 'B'],
  ['A) no\nB) yes\nC) no\nAnswer: B', 'B'],
  ['The answer is (b).', 'B'],
  ['Answer: A\nWait.\nFinal answer: **B**, not A', 'B'],
  ['The answer is B because A and C are in Europe.', 'B'],
  ['The answer is A because it is old.', 'A'],
  ['The correct option is B. C is smaller.', 'B'],
  ['\\boxed{\\text{B}}', 'B'],
  ['<answer>B</answer>', 'B'],
  ['{"answer": "B", "why": "A and C are in Europe"}', 'B'],
  ['**Answer**\n\nB\n\nA and C are in Europe.', 'B'],
  ['The correct choice: B. C is smaller.', 'B'],
  ['A city in the U.S.A. fits, so I would go with B.', 'B'],
  ['A is wrong, so B.', 'B'],
  ['new york.', 'B'],
  ['It must be New York.', 'B'],
  ['Rome is old.\nAnswer: York', 'C'],
])('%j picks %s', (reply, extracted) => {
  expect(choice('B', reply)).toMatchObject({ extracted, target: 'B', value: Number(extracted === 'B'), mark: null });
});

test.each([
  'I cannot tell.',
  'E',
  'A, B, C, D',
  'A B C D',
  'B\nA\nC',
  'Answer: B or C',
  'Answer: A or B',
  'Answer: B, C',
  'The answer is B) New York or C) York',
  'Which? A) Rome B) New York',
  'B) New York C) York',
  'Which?\nA: Rome\nB: New York',
  'Rome or New York',
  'The answer is not B.',
])('%j picks nothing', (reply) => {
  expect(choice('B', reply)).toMatchObject({ value: 0, extracted: null, mark: 'no_answer' });
});

test.each([
  ['It is Vitamin A.', 'B'],
  ['Answer: B) Vitamin A', 'B'],
  ['Answer: A) Vitamin C', 'A'],
  ['Answer: D) A and B', 'D'],
  ['(D) A and B', 'D'],
  ['Answer: A or B', null],
  ['Vitamin A or Vitamin C', null],
])('where choices hold capitals of their own, %j picks %s', (reply, extracted) => {
  const metadata = { choices: ['Vitamin C', 'Vitamin A', 'Iron', 'A and B'] };
  expect(scorer('choice', {}, { metadata })('B', reply).extracted).toBe(extracted);
});

test('without a column of choices, "I" and "A" are still words', () => {
  expect(scorer('choice')('J', 'A close call, but I think J fits.').value).toBe(1);
});

test.each([
  [{}, { choices }, 1],
  [{}, { choices }, 'New York'],
  [{}, { choices }, '(b)'],
  [{}, { options: JSON.stringify(choices) }, '1'],
  [{}, { choices: ['1', '2', '3'] }, 1],
  [{}, { choices: { label: ['1', '2'], text: ['x', 'y'] } }, '2'],
  [{}, { choices: { B: 'y', A: 'x' } }, 'y'],
  [{ firstIndex: 1 }, { choices }, 2],
  [{ targetIs: 'text' }, { choices: ['B', 'A'] }, 'A'],
  [{ choices: ['first', 'second'] }, { first: 'x', second: 'y' }, 'y'],
])('%j with columns %j reads the target %j as B', (options, metadata, answer) => {
  expect(scorer('choice', options, { metadata })(answer, 'B')).toMatchObject({ value: 1, target: 'B' });
});

test.each([
  [{}, { choices }, 'E', /names none of the choices/],
  [{}, { choices }, 4, /names none of the choices/],
  [{}, {}, 'Rome', /choices column/],
  [{}, { choices: ['1', '2', '3'] }, '1', /Set targetIs/],
  [{ choices: 'menu' }, {}, 'A', /no column "menu"/],
  [{ choices: 'menu' }, { menu: 'x, y' }, 'A', /must list 2 to 26/],
])('%j with columns %j refuses the target %j', (options, metadata, answer, message) => {
  expect(() => scorer('choice', options, { metadata })(answer, 'A')).toThrow(message);
});
