// Through the built worker, whose bundle loads libraries otherwise than the sources do.
import { sums, writeEnvironment } from '../support/environments';
import { expect, test } from './fixtures';

const SCRIPTS = {
  'grade.py': 'def score(input):\n    return input["reply"] == "yes"\n',
  'grade.ts': 'export const score = (input: { reply: string }): boolean => input.reply === "yes";',
  'grade.js': 'exports.score = (input) => input.reply === "yes";',
};

test('scripts in Python, TypeScript and JavaScript score a reply', async ({ user }) => {
  const rubric = Object.keys(SCRIPTS).map((file) => ({ name: file, type: 'script', file }));
  const { ref } = await user.cliJson(['push', writeEnvironment(sums({ scoring: { rubric } }, SCRIPTS))]);
  const score = (reply: string) => user.cliJson(['score', ref, '--task', 't1', '--reply', reply]);
  expect(await score('yes')).toMatchObject({ reward: 1, passed: true });
  expect(await score('no')).toMatchObject({ reward: 0, passed: false });
});
