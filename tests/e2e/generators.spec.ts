import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { listRollouts } from '@/lib/core/api/runs';
import { scratchFolder } from '../support/environments';
import { expectAccessible, expectSound, visit } from './checks';
import { expect, signIn, test } from './fixtures';

test("a generator's levels are on the overview, its stream in the CLI, and step rewards in the transcript", async ({
  page,
  user,
}) => {
  const dir = scratchFolder();
  const starter = join(import.meta.dirname, '../../environments/vault-game');
  cpSync(starter, dir, { recursive: true, filter: (path) => !/(data|envhub\.lock)$/.test(path) });
  const { ref, splits } = await user.cliJson(['push', dir]);
  expect(splits).toMatchObject([{ name: 'test', tasks: 12 }]);

  const draw = ['--level', '2', '--seed', '40', '--count', '3'];
  const { stdout } = await user.cli(['generate', ref, ...draw]);
  expect(stdout.match(/stream-\d-\d+/g)).toEqual(['stream-2-40', 'stream-2-41', 'stream-2-42']);
  expect((await user.cli(['generate', dir, ...draw])).stdout).toBe(stdout);

  await signIn(page, user);
  await visit(page, `/${user.name}/vault-game`);
  const levels = page.getByRole('list', { name: 'Levels' }).getByRole('listitem');
  await expect(levels).toHaveCount(4);
  await expect(levels.nth(1)).toContainText(/Level 2.*house.*rooms 7, locks 2.*3 tasks in test/);
  await expectSound(page);

  const { id } = await user.cliJson(['eval', ref, '--baseline', 'reference', '--sample', '1', '--wait']);
  const { rollouts } = await user.api(listRollouts, { params: { id } });
  await visit(page, `/rollouts/${rollouts[0]!.id}`);
  await expect(page.getByText(/^Step reward/).last()).toHaveText('Step reward +0.5, 1 so far.');
  await expectAccessible(page);
});
