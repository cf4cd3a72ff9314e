import { expect, test } from 'vitest';
import { holdsCode } from '@/components/ui/holds-code';

test.each([
  ['Two lines\nof prose.', false],
  ['Rules:\n- Deal with every request,\n  and with nothing else.\n  - Even this.\n10. Look it up\n   first.', false],
  ['def double(n):\n  return 2 * n', true],
  ['- A rule\n\nThen:\n\tindented', true],
  ['- Run this:\n  ```\n  ls\n  ```', true],
])('%j is set as code: %s', (text, code) => {
  expect(holdsCode(text)).toBe(code);
});
