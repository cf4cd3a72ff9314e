import fc from 'fast-check';
import { getPathMatch } from 'next/dist/shared/lib/router/utils/path-match';
import { expect, it } from 'vitest';
import config from '../../../next.config.mjs';

const { beforeFiles } = config.rewrites();
const rules = beforeFiles.map(({ source, destination }) => ({ matches: getPathMatch(source), destination }));

function decodes(path: string) {
  try {
    decodeURIComponent(path);
    return true;
  } catch {
    return false;
  }
}

it('a path is turned away exactly when it cannot be decoded', () => {
  const edges = '00 25 7f 80 8F 90 9f A0 bf c0 c1 C2 df e0 e1 ec ED ee ef f0 f1 f3 f4 f5 ff'.split(' ');
  const piece = fc.oneof(
    fc.constantFrom('a', '/', '%', '%z', '%4'),
    fc.constantFrom(...edges).map((byte) => `%${byte}`),
    fc.string({ unit: 'binary', maxLength: 2 }).map(encodeURIComponent),
  );
  const lead = fc.constantFrom('c1', 'c2', 'e0', 'ed', 'ef', 'f0', 'f4', 'f5');
  const tails = fc.array(fc.constantFrom('80', '8f', '90', '9f', 'a0', 'bf'), { maxLength: 3 });
  const sequence = fc.tuple(lead, tails).map(([first, rest]) => ['', first, ...rest].join('%'));
  fc.assert(
    fc.property(fc.array(fc.oneof(piece, sequence), { maxLength: 3 }), (pieces) => {
      const path = `/api/v1/runs/${pieces.join('')}`;
      expect(rules.find(({ matches }) => matches(path))?.destination).toBe(
        decodes(path) ? undefined : '/api/undecodable',
      );
    }),
    { seed: 1, numRuns: 5000 },
  );
});
