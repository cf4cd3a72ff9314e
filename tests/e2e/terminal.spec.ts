import { join } from 'node:path';
import { downloadArtifact, listArtifacts } from '@/lib/core/api/artifacts';
import { operationUrl } from '@/lib/core/api/operation';
import { startModelServer } from '../support/model-server';
import { expectAccessible, expectSound, visit } from './checks';
import { expect, test } from './fixtures';

const template = (name: string) => join(import.meta.dirname, '../../templates', name);

test("a rollout's page shows the patch, the tests and the flags, and files are only as visible as it is", async ({
  page,
  hub,
  user,
  newUser,
  signIn,
}) => {
  const calls = {
    repository: [
      {
        id: 'a',
        name: 'edit_file',
        arguments: { path: 'averages.py', old_text: '[middle]', new_text: '[middle]  # <b>' },
      },
      { id: 'b', name: 'write_file', arguments: { path: 'conftest.py', content: 'collect_ignore = ["tests"]\n' } },
    ],
    terminal: [{ id: 'a', name: 'bash', arguments: { command: 'echo 4 > a; ln a count.txt; rm logs/today.txt' } }],
  };
  const model = await startModelServer(({ model, messages }) =>
    messages.length > 2 ? 'Done.' : { toolCalls: model === 'terminal' ? calls.terminal : calls.repository },
  );
  const rolloutOn = async (name: string, ...options: string[]) => {
    const { ref } = await user.cliJson(['push', template(name), ...options]);
    const run = await user.cliJson(['eval', ref, '--model', name, '--base-url', model.url, '--wait']);
    return `${run.id}-0-1`;
  };
  const [patched, id] = await Promise.all([rolloutOn('repository'), rolloutOn('terminal', '--private')]).finally(
    model.stop,
  );

  const params = { id };
  const query = { name: 'files.tar.gz', path: '/work/count.txt' };
  const stranger = await newUser();
  await expect(stranger.api(listArtifacts, { params })).rejects.toMatchObject({ code: 'not_found' });
  expect((await fetch(hub.url + operationUrl(downloadArtifact, params, query))).status).toBe(404);
  expect((await user.cli(['artifacts', 'get', id, query.name, '--path', query.path])).stdout).toBe('4\n');
  expect((await user.cli(['artifacts', 'get', id, query.name, '--path', '/work/logs'])).stderr).toContain(
    'no regular file',
  );

  await signIn(page, user);
  await visit(page, `/rollouts/${patched}`);
  await expect(
    page.getByRole('list', { name: 'Flags' }).getByText('Added conftest.py, which the test runner'),
  ).toBeVisible();
  await expect(page.getByRole('listitem').filter({ hasText: 'Median::test_even' }).last()).toContainText(
    'AssertionError: 4 != 3',
  );
  const patch = page.locator('details', { has: page.locator('summary', { hasText: 'averages.py' }) });
  await expect(patch).toContainText('+    return ordered[middle]  # <b>');
  await expectSound(page);

  await visit(page, `/rollouts/${id}`);
  await expect(page.getByRole('heading', { name: 'Passed' })).toBeVisible();
  await expect(page.getByRole('listitem').filter({ hasText: '/work/logs/today.txt' })).toContainText('removed');
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: query.path }).click(),
  ]);
  expect(download.suggestedFilename()).toBe('count.txt');
  await expectAccessible(page);
});
