import { expect, test } from 'vitest';
import { withoutThinking } from '@/lib/core/thinking';
import { scorer } from './scoring';

test.each([
  ['<think>perhaps 12, but', ''],
  ['<think>9?</think>12', '12'],
  ['perhaps 9</think>\n\n12', '12'],
  ['<think>a</think>1<think>b</think>2<think>c', '1\n2'],
  ['<think>a<think>b</think>c</think>12', '12'],
  ['<THINKING>a</THINKING>12', '12'],
  ['[THINK]a[/THINK]12', '12'],
  ['◁think▷a◁/think▷12', '12'],
  ['<think>a</think>\n\n    return 1\n', '    return 1\n'],
  ['\n    return think < 2\n', '\n    return think < 2\n'],
])('%j leaves %j', (text, reply) => {
  expect(withoutThinking(text)).toBe(reply);
});

test('a number that was only considered is no answer', () => {
  expect(scorer('number')('12', withoutThinking('<think>perhaps 12, but')).mark).toBe('no_answer');
  expect(scorer('number')('12', withoutThinking('<think>9?</think>12')).value).toBe(1);
});
