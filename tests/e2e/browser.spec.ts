import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { sums, writeEnvironment } from '../support/environments';
import { startModelServer } from '../support/model-server';
import { png } from '../support/pictures';
import { expectSound, visit } from './checks';
import { expect, test } from './fixtures';

test("a transcript shows the prompt's image, and a screenshot for each step that the model was not sent", async ({
  page,
  user,
}) => {
  test.slow();
  const picture = png(120, 240, 80);
  const shop = join(import.meta.dirname, '../../environments/shop-admin');
  const app = ['server.py', 'pages.py', 'forms.py', 'markup.py', 'style.css'].map((name) => `app/${name}`);
  const files = await Promise.all(['seed.sql', ...app].map(async (path) => [path, await readFile(join(shop, path))]));
  const folder = writeEnvironment(
    sums(
      {
        dataset: { images: ['image'], splits: { test: { file: 'data/test.jsonl' } } },
        harness: {
          tools: [
            { type: 'database', seed: 'seed.sql' },
            { type: 'browser', command: ['python3', 'app/server.py'], files: ['app'] },
          ],
        },
        scoring: { rubric: [{ name: 'page', type: 'page', checks: [{ url: '/orders' }] }] },
      },
      {
        ...Object.fromEntries(files),
        'grey.png': picture.bytes,
        'data/test.jsonl': [{ id: 't', prompt: 'Open the orders.', image: 'grey.png' }],
      },
    ),
  );
  const { ref } = await user.cliJson(['push', folder]);
  const model = await startModelServer(({ messages }) => {
    const link = /link "Orders" \[ref=(\w+)/.exec(messages.at(-1)!.content)![1];
    return messages.at(-1)!.role === 'tool'
      ? 'Done.'
      : { toolCalls: [{ id: 'c', name: 'click', arguments: { ref: link } }] };
  });
  const run = await user
    .cliJson(['eval', ref, '--model', 'clicker', '--base-url', model.url, '--wait'])
    .finally(model.stop);
  expect(run.rollouts.passed).toBe(1);
  expect(JSON.stringify(model.requests.at(-1)!.body).match(/data:image[^"]*/g)).toEqual([picture.url]);

  const widths = async () => {
    const images = await page.locator('figure img').all();
    for (const image of images) await image.scrollIntoViewIfNeeded();
    return Promise.all(images.map((image) => image.evaluate((shown: HTMLImageElement) => shown.naturalWidth)));
  };
  await visit(page, `/rollouts/${run.id}-0-1`);
  await expect.poll(widths).toEqual([240, 1280, 1280]);
  await expect(page.getByText('The agent was not shown this screenshot.')).toHaveCount(2);
  await expectSound(page);
  await visit(page, `/${ref.split('@')[0]}/tasks/t`);
  await expect.poll(widths).toEqual([240]);
});
