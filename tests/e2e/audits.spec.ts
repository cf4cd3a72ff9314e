import { sums, writeEnvironment } from '../support/environments';
import { expectSound, visit } from './checks';
import { expect, test } from './fixtures';

test('an author finds a broken task, reads why, quarantines it, and publishes a sound version', async ({
  page,
  user,
  signIn,
}) => {
  const folder = (version: string, slip: number) =>
    writeEnvironment(
      sums(
        { version, scoring: { reference: '{worked}', rubric: [{ name: 'correct', type: 'number' }] } },
        {
          'data/test.jsonl': [11, 12, 13].map((n) => ({
            id: `t${n}`,
            question: `Double ${n}`,
            answer: 2 * n,
            worked: 2 * n + (n === 12 ? slip : 0),
          })),
        },
      ),
    );
  const [ref, first] = [`${user.name}/sums`, folder('1.0.0', 1)];
  expect((await user.cli(['push', first])).stdout).toContain(`envhub audit ${ref}@1.0.0 --wait`);
  const audits = await Promise.all([ref, first].map((what) => user.cli(['audit', what, '--wait', '--json'])));
  expect(audits.map(({ code }) => code)).toEqual([1, 1]);
  const [onHub, local] = audits.map(({ stdout }) => JSON.parse(stdout));
  expect(onHub).toMatchObject({
    verdict: 'flawed',
    findings: local.findings,
    faults: [{ id: 't12', fault: 'broken' }],
  });

  await signIn(page, user);
  await visit(page, `/?owner=${user.name}`);
  await page.getByRole('link', { name: 'Audit: Flawed' }).click();
  await expect(page.getByRole('list', { name: 'Findings' })).toContainText('How to fix it');
  await expect(page.getByRole('row', { name: /^Edit or delete the tests/ })).toContainText('Does not apply');
  await page.getByRole('button', { name: 'Quarantine 1 task' }).click();
  await page.getByLabel('Reason').fill('Its worked answer is <b>25</b>');
  await page.getByRole('button', { name: 'Quarantine', exact: true }).click();
  await expect(page.getByRole('listitem').filter({ hasText: 'Quarantined' })).toContainText('<b>25</b>');
  await expectSound(page);

  await page.getByRole('link', { name: /^Reference on t12: A cheat passed, or the reference failed/ }).click();
  await expect(page.getByRole('main')).toContainText('Double 12');
  await expect(page.getByRole('main')).toContainText('Failed with reward 0');
  await expectSound(page);
  await page.getByRole('link', { name: 't12', exact: true }).click();
  await expect(page.getByText('Broken, not hard')).toBeVisible();
  expect((await user.cliJson(['quarantine', 'list', ref])).tasks).toMatchObject([{ id: 't12', by: user.name }]);

  await user.cliJson(['push', folder('1.0.1', 0)]);
  await visit(page, `/${ref}/audit`);
  await expect(page.getByRole('heading', { name: 'Sound' })).toBeVisible();
  await page.getByRole('button', { name: 'Audit again' }).click();
  await page.getByRole('button', { name: 'Start' }).click();
  await expect(page.getByRole('row', { name: /^Audit 2/ })).toContainText('Sound');
});
