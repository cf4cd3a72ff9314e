import { writeEnvironment, sums } from '../support/environments';
import { expect, test } from './fixtures';

test('the CLI says what to do when it has no token, or a wrong flag', async ({ admin }) => {
  const push = (env) => admin.cli(['push', writeEnvironment(sums()), '--json'], { env });
  const anonymous = await push({ ENVHUB_TOKEN: undefined });
  expect(anonymous).toMatchObject({ code: 1, stderr: expect.stringContaining('Run "envhub login"') });
  expect(JSON.parse(anonymous.stdout).error.code).toBe('unauthenticated');

  const misused = await admin.cli(['eval', 'a/b', '--trials', 'many', '--json']);
  expect(misused).toMatchObject({ code: 2, stderr: expect.stringContaining('It must be a number') });
  expect(JSON.parse(misused.stdout).error.code).toBe('invalid_request');
});

test('REST refuses a broken body and an unknown route with a stable code', async ({ hub, request }) => {
  const headers = { authorization: `Bearer ${hub.adminToken}` };
  const broken = await request.post(`${hub.url}/api/v1/runs`, { headers, data: Buffer.from('{"environment": ') });
  expect([broken.status(), (await broken.json()).error.code]).toEqual([400, 'invalid_request']);
  const unknown = await request.get(`${hub.url}/api/v1/nothing`);
  expect([unknown.status(), (await unknown.json()).error.code]).toEqual([404, 'not_found']);
});
