import { describe, expect, test } from 'vitest';
import { scorer } from './scoring';

describe('exact', () => {
  test.each([
    [{}, 'Paris', ' Paris\n', 1],
    [{}, 'Paris', 'paris', 0],
    [{}, 'Paris', 'Paris or Rome', 0],
    [{}, '00420', '420', 0],
    [{}, 'caf\u00e9\nau lait', 'cafe\u0301\r\nau lait', 1],
    [{}, ['UK', 'Britain'], 'Britain', 1],
    [{}, false, 'false', 1],
    [{ ignoreCase: true }, 'Straße', 'STRASSE', 1],
    [{ ignoreSpacing: true }, 'a b', 'a \n b', 1],
    [{ ignorePunctuation: true }, 'Paris', '**Paris**.', 1],
    [{ ignorePunctuation: true }, '6', '-6', 0],
    [{ ignorePunctuation: true }, '15', '1.5', 0],
    [{ extract: 'is (\\w+)|= (\\w+)' }, 'b', 'x is a, y = b', 1],
    [{ extract: '[A-Z]\\w+' }, 'Rome', 'Paris, no, Rome', 1],
    [{ extract: '(.*)' }, 'b', 'a\nb\n', 1],
  ])('%j with target %j scores %j as %i', (options, answer, reply, value) => {
    expect(scorer('exact', options)(answer, reply).value).toBe(value);
  });
});

describe('contains', () => {
  test.each([
    [{}, 'Paris', 'The capital is PARIS.', 1],
    [{}, 'Paris', 'Well, Paris, of course', 1],
    [{}, 'New York', 'It is New\nYork.', 1],
    [{}, '東京', '首都は東京です', 1],
    [{}, 'C++', 'Use C++.', 1],
    [{}, 'cat', 'concatenate', 0],
    [{}, 'cat', 'concatenate the cat', 1],
    [{}, '8', 'It is 38', 0],
    [{}, '8', 'It is 8.5, -8 or 1.8', 0],
    [{}, 'Paris', 'Rome, Oslo, Paris, Bern or Riga', 0],
    [{}, 'Paris', '1. Rome\n2. Paris\n3. Oslo\n4. Bern', 0],
    [{}, 'Paris', 'Rome, Oslo, Paris, Bern? I settle on Paris.', 1],
    [{ allowLists: true }, 'Paris', 'Rome, Oslo, Paris, Bern', 1],
    [{ wholeWords: false }, 'cat', 'concatenate', 1],
    [{ ignoreCase: false }, 'Paris', 'paris', 0],
    [{}, ['red', 'blue'], 'blue', 1],
    [{ require: 'all' }, ['red', 'blue'], 'blue', 0],
    [{ require: 'all' }, ['a', 'b', 'c', 'd'], 'd, c, b, a', 1],
  ])('%j with target %j scores %j as %i', (options, answer, reply, value) => {
    expect(scorer('contains', options)(answer, reply).value).toBe(value);
  });

  test('the target in a repeated prompt does not count', () => {
    const prompt = 'Is the capital Paris or Rome?';
    expect(scorer('contains', {}, { prompt })('Paris', `${prompt} Rome.`).value).toBe(0);
  });
});

describe('regex', () => {
  test.each([
    [{}, 'colou?r', 'The color red', 1],
    [{}, 'colou?r', 'COLOR', 0],
    [{}, 'Paris', 'Rome, Oslo, Paris, Bern', 0],
    [{ ignoreCase: true }, 'colou?r', 'COLOR', 1],
    [{ whole: true }, '4|42', '42', 1],
    [{ whole: true }, '42', '142', 0],
    [{ pattern: '^A: \\d+$' }, null, 'A: 12\n', 1],
    [{ pattern: '.*' }, null, '', 0],
    [{ pattern: '^(a+)+$' }, null, `${'a'.repeat(5000)}!`, 0],
  ])('case %#: %j with answer %j', (options, answer, reply, value) => {
    expect(scorer('regex', options)(answer, reply).value).toBe(value);
  });

  test('an answer that is no pattern is the fault of the environment', () => {
    expect(() => scorer('regex')('(', 'x')).toThrow(expect.objectContaining({ kind: 'environment' }));
  });
});
