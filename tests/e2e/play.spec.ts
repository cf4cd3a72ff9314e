import { sums, writeEnvironment } from '../support/environments';
import { expectAccessible, expectSound, visit } from './checks';
import { expect, test } from './fixtures';

test('a person tries a task with its shell and its tools, and sees the score and why', async ({
  page,
  user,
  signIn,
}) => {
  const files = sums(
    {
      harness: {
        tools: [{ type: 'shell' }, { type: 'functions', file: 'tools.py' }],
        limits: { turns: 6, seconds: 600 },
      },
    },
    {
      'tools.py': 'def times(value: int, by: int = 2) -> int:\n    """Multiplies a number."""\n    return value * by\n',
    },
  );
  await user.cliJson(['push', writeEnvironment(files)]);
  await visit(page, `/${user.name}/sums/play`);
  await expect(page.getByText('Playing needs an account')).toBeVisible();

  await signIn(page, user);
  await visit(page, `/${user.name}/sums/tasks/t3`);
  await page.getByRole('link', { name: 'Try it' }).click();
  await page.getByRole('button', { name: 'Start' }).click();
  const conversation = page.getByRole('log');
  await expect(conversation).toContainText('What is 3 + 3?');

  const command = page.getByRole('textbox', { name: 'Command' });
  await command.fill('echo "<b>$((40 + 2))</b>"');
  await command.press('Enter');
  await expect(conversation).toContainText('<b>42</b>');
  await command.press('ArrowUp');
  await expect(command).toHaveValue(/^echo/);

  await page.getByRole('radio', { name: 'times' }).click();
  await page.getByLabel('value').fill('many');
  await page.getByRole('button', { name: 'Call' }).click();
  await expect(page.getByText('Write a number')).toBeVisible();
  await page.getByLabel('value').fill('1234');
  await page.getByRole('button', { name: 'Call' }).click();
  await expect(conversation).toContainText('2468');
  await expect(page.getByText(/^4 turns and .* left$/)).toBeVisible();
  await expectSound(page);

  const score = page.getByRole('region', { name: 'Score' });
  async function reply(text: string) {
    await page.getByRole('radio', { name: 'Reply' }).click();
    await page.getByLabel('Your reply').fill(text);
    await page.getByRole('button', { name: 'Send reply' }).click();
  }
  await reply('It is 7.');
  await expect(score).toContainText(/Failed.*Extracted from the reply\s*7.*Target\s*6/);
  await expectAccessible(page);
  await score.getByRole('button', { name: 'Try again' }).click();
  await reply('6');
  await expect(score).toContainText('Passed');
});
