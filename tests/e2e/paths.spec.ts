import { expect, test } from './fixtures';

test('a stray percent sign is a clear refusal in the API, and an unknown page in a browser', async ({ hub }) => {
  for (const method of ['GET', 'PATCH']) {
    const response = await fetch(`${hub.url}/api/v1/runs/50%`, { method });
    expect([response.status, (await response.json()).error.code]).toEqual([400, 'invalid_request']);
  }
  expect((await fetch(`${hub.url}/models/caf%E9`)).status).toBe(404);
});
