import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scorer, SEEDED } from './scoring';

const json = scorer('json');

test.each([
  [{}, { a: 1, b: [2] }, '{"b": [2.0], "a": 1e0}', 1],
  [{}, '{"a": 1}', 'First:\n```json\n{"a": 2}\n```\nFixed:\n```json\n{"a": 1}\n```', 1],
  [{}, { a: '}"```' }, 'It is {"a": "}\\"```"} as [1] shows.', 1],
  [{}, { a: 1 }, '{"a": "1"}', 0],
  [{}, { a: null }, '{}', 0],
  [{}, { a: 1 }, '{"a": 1, "b": 2}', 0],
  [{}, { a: 1 }, '[{"a": 2}, {"a": 1}]', 0],
  [{}, { a: 1.5 }, '{"__proto__": {"a": 1.5}}', 0],
  [{}, '[9007199254740993]', '[9007199254740992]', 0],
  [{}, [1, 2], '[2, 1]', 0],
  [{ ignoreOrder: true }, [1, 2], '[2, 1]', 1],
  [{ ignoreOrder: true }, [1, 1, 2], '[2, 2, 1]', 0],
  [{ ignoreCase: true }, { a: 'x' }, '{"a": "X"}', 1],
  [{ subset: true }, { a: { b: 1 } }, '{"a": {"b": 1, "c": 2}, "d": 3}', 1],
  [{ subset: true, ignoreOrder: true }, { a: [1] }, '{"a": [1, 2, 3]}', 0],
  [{ subset: true, ignoreOrder: true }, [{ a: 1 }, { a: 1, b: 2 }], '[{"a": 1, "b": 2}, {"a": 1}]', 1],
  [{ partial: true }, { a: 1, b: 2, c: 3 }, '{"a": 1, "b": 2, "c": 0, "d": 4}', 0.5],
])('%j with target %j scores %j as %d', (options, answer, reply, value) => {
  expect(scorer('json', options)(answer, reply)).toMatchObject({ value, mark: null });
});

test('the explanation names the fields at fault', () => {
  expect(json({ a: { b: [1, 2] }, c: 1 }, '{"a": {"b": [1, 3]}}').explanation).toBe(
    '$.a.b[1] is 3, not 2; $.c is missing.',
  );
});

test.each(['No idea', "{'a': 1}", '{"outer": {"a": 1}'])('%j is no answer', (reply) => {
  expect(json({ a: 1 }, reply).mark).toBe('no_answer');
});

test('a target that is not JSON, or that everything matches, is refused', () => {
  expect(() => json('{a: 1}', '{}')).toThrow(/is not JSON/);
  expect(() => scorer('json', { subset: true })({}, '{}')).toThrow(/every object matches/);
});

test('any object is found in prose and equals itself, but not itself with one more key', () => {
  fc.assert(
    fc.property(fc.dictionary(fc.stringMatching(/^[a-z]{1,5}$/), fc.jsonValue()), (value) => {
      const target = JSON.stringify(value);
      expect(json(target, `Here it is:\n${JSON.stringify(value, null, 2)}\nDone.`).value).toBe(1);
      expect(json(target, JSON.stringify({ ...value, EXTRA: 1 })).value).toBe(0);
    }),
    SEEDED,
  );
});
