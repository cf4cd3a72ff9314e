import { scratchFolder, sums, writeEnvironment } from '../support/environments';
import { blocksOf, callsOf } from '../support/manual';
import { startModelServer } from '../support/model-server';
import { expect, test } from './fixtures';

for (const source of ['README.md', 'docs/start.md']) {
  test(`the commands of ${source} take a new user from signing in to a band of tasks`, async ({ user }) => {
    // Right on every other try of one task, and never on the rest.
    let tries = 0;
    const model = await startModelServer(({ prompt }) => (prompt.includes('eggs') && tries++ % 2 ? 'A: 84' : 'A: 0'));
    const scripts = blocksOf('sh').filter(({ page }) => page === source);
    const options = {
      cwd: scratchFolder(),
      stdin: user.token,
      env: { ENVHUB_TOKEN: undefined, OPENAI_API_KEY: 'key' },
    };
    const printed: string[] = [];
    const filled = (arg: string) => {
      if (arg.startsWith('http')) return model.url;
      return arg === 'RUN' ? /\/runs\/(\w+)/.exec(printed.join(''))![1] : arg.replace('YOU', user.name);
    };
    try {
      for (const args of scripts.flatMap(({ text }) => callsOf('envhub', text))) {
        // A person would paste the token at a prompt.
        const result = await user.cli(
          [...args.map(filled), ...(args[0] === 'login' ? ['--token-stdin'] : [])],
          options,
        );
        expect(result, args.join(' ')).toMatchObject({ code: 0 });
        printed.push(result.stdout);
      }
    } finally {
      await model.stop();
    }
    expect(['eggs', 'train', 'change'].filter((id) => printed.at(-1)!.includes(id))).toEqual(['eggs']);
  });
}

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
