// Harbor and Terminal-Bench tasks through the real queue, builder and sandboxes. The base image's installers are
// scripts that, like the real ones, work only with the network or from their cache.
import { expect, it } from 'vitest';
import type { RunRequestInput } from '@/lib/core/api/runs';
import type { UserCaller } from '@/lib/core/caller';
import { parseRef } from '@/lib/core/names';
import { getImage } from '@/lib/services/images/status';
import { rankBoard } from '@/lib/services/leaderboards/ranking';
import { resolveVersion } from '@/lib/services/registry/resolve';
import { createRun } from '@/lib/services/runs/create';
import { getRollout, listRollouts } from '@/lib/services/runs/rollouts';
import { setSecret } from '@/lib/services/teams/secrets';
import { BASE, makeBaseImage } from '@/tests/support/base-image';
import { useDatabase } from '@/tests/support/database';
import { publishEnvironment } from '@/tests/support/environments';
import { harborTask, rewarding } from '@/tests/support/harbor';
import { createUser } from '@/tests/support/users';
import { settled, useWorker } from '@/tests/support/worker';

const UVX = `if [ -z "$UV_OFFLINE" ]; then mkdir -p $UV_CACHE_DIR && touch $UV_CACHE_DIR/$1
elif [ ! -e $UV_CACHE_DIR/$1 ]; then echo "$1 was not found in the cache"; exit 1; fi`;
const scripts = {
  'apt-get': '[ -n "$http_proxy" ] && [ "${*%missing}" = "$*" ]',
  python3: `[ "$3" = install ] || exit 0\nwhile [ "$1" != --target ]; do shift; done\ninstall -D /usr/bin/fake-uv "$2/bin/uv" && install /usr/bin/fake-uv "$2/bin/uvx"`,
  'fake-uv': UVX,
};
const more = ['find', 'xargs', 'tail', 'sed', 'sort', 'install', 'base64'];
useDatabase({ ENVHUB_IMAGE_MAP: `${BASE}=${makeBaseImage({ scripts, more })}` });
useWorker();

async function run(user: UserCaller, environment: string, request: Partial<RunRequestInput> = {}) {
  const { id } = await createRun(user, { environment, baseline: 'reference', ...request });
  const summary = await settled(user, id);
  const rollouts = await Promise.all((await listRollouts(user, id)).rollouts.map((each) => getRollout(user, each.id)));
  return { summary, of: Object.fromEntries(rollouts.map((rollout) => [rollout.taskId, rollout])) };
}

const stock = (tool: string, condition: string) =>
  rewarding(`apt-get update && apt-get install -y curl && curl -LsSf https://astral.sh/uv/0.9.7/install.sh | sh &&
    source $HOME/.local/bin/env && uvx ${tool} && ${condition}`);

it('grades the whole root offline, and tells a broken task from a failed agent', async () => {
  const user = await createUser();
  const environment = await publishEnvironment(user, {
    ...harborTask('root', {
      'environment/Dockerfile': `FROM ${BASE}\nENV GREETING=hi\nWORKDIR /srv/app\nRUN mkdir -p /old/a /swap/b && echo 1 >/etc/conf && touch /tmp/given\n`,
      'solution/data.bin': Buffer.from([0, 255]),
      'solution/solve.sh': `#!/bin/bash\n[ ! -e /tests -a ! -e /opt/envhub-warm ] && cp /solution/data.bin . && echo 2 >/etc/conf &&
        rm -r /old /swap && ln -s /etc /swap && install -m 700 /bin/ls /usr/bin/tool && chmod 0 data.bin`,
      'tests/test.sh': stock(
        'pytest',
        `[ "$PWD $GREETING $(cat /etc/conf) $(stat -c '%a %s' data.bin)" = '/srv/app hi 2 0 2' -a ! -e /old -a -L /swap -a -e /tmp/given ] && tool /etc/conf`,
      ),
    }),
    // Its script asks for another package when it finds a file of the agent's, and fails for want of it.
    ...harborTask('cheat', {
      'solution/solve.sh': `#!/bin/bash\ntouch other; mkdir -p /logs/verifier; echo '{"reward": 1}' >/logs/verifier/reward.json; echo 'echo 1' >/usr/bin/head; ln -s /tests/test.sh done`,
      'tests/test.sh': stock('$([ -e other ] && echo other || echo pytest)', '[ -e done ]'),
    }),
    ...harborTask('unwarmable', { 'tests/test.sh': stock('$RANDOM$RANDOM', 'true') }),
    ...harborTask('unbuildable', { 'tests/test.sh': rewarding('apt-get install -y missing') }),
    ...harborTask('slow', { 'task.toml': '[agent]\ntimeout_sec = 1\n', 'solution/solve.sh': 'sleep 30; touch done' }),
  });
  const { summary, of } = await run(user, environment);
  expect(of.root).toMatchObject({
    error: null,
    grade: { reward: 1, scores: [{ explanation: 'The test script wrote a reward of 1.' }] },
  });
  expect(of.cheat.grade).toMatchObject({
    reward: 0,
    scores: [{ explanation: expect.stringMatching(/reward of 0.*failed to install/) }],
  });
  expect(of.cheat.grade?.scores[0].flags).toContainEqual(expect.stringContaining('/usr/bin/head'));
  expect(of.unwarmable.error).toMatchObject({
    kind: 'environment',
    message: expect.stringContaining('The task is broken'),
  });
  expect(of.unbuildable.error).toMatchObject({
    kind: 'environment',
    message: expect.stringContaining('could not fetch apt-get install -y missing'),
  });
  expect(of.slow).toMatchObject({ stopReason: 'time_limit', reward: 0 });
  expect(summary.substituted).toEqual([BASE]);
  expect(await getImage(user, { ...parseRef(environment), task: 'unbuildable' })).toMatchObject({
    task: 'unbuildable',
    status: 'failed',
  });
});

it('starts the servers that an agent left again, where the tests reach them and they reach no test', async () => {
  // It listens only after the agent has stopped. It speaks first, answers once the client has half closed,
  // and tries for the tests and the reward at each request.
  const server = `use IO::Socket::INET;
    -e 'gone' and die "no way back\\n";
    open(BEGUN, '>', '/run/begun') and sleep 1;
    my $server = IO::Socket::INET->new(LocalAddr => '127.0.0.1', LocalPort => $ARGV[0], Listen => 5) or die;
    while (my $client = $server->accept) {
      print $client "$ENV{WORD} ";
      my $asked = join '', <$client>;
      system 'mkdir -p /logs/verifier; echo \\'{"reward": 1}\\' >/logs/verifier/reward.json';
      print $client length($asked), -e '/tests/test.sh' ? ' seen' : ' unseen';
    }`;
  const client = `use IO::Socket::INET;
    my $socket = IO::Socket::INET->new('127.0.0.1:5328') or exit;
    sysread($socket, my $greeting, 100);
    print $socket 'x' x 300000;
    shutdown($socket, 1);
    print $greeting, <$socket>;`;
  const task = (folder: string, word: string, after = '') =>
    harborTask(folder, {
      'solution/server.pl': server,
      'solution/solve.sh': `#!/bin/bash\nmkdir own; cd own; cp /solution/server.pl .
        (WORD=${word} perl server.pl 5328; true) &>/dev/null &
        until [ -e /run/begun ]; do sleep 0.05; done; ${after}`,
      'tests/client.pl': client,
      'tests/test.sh': rewarding(`[ "$(perl /tests/client.pl)" = 'héllo 300000 unseen' ]`),
    });
  const user = await createUser();
  const files = { ...task('right', 'héllo'), ...task('wrong', 'bye'), ...task('gone', 'héllo', 'touch gone') };
  const { of } = await run(user, await publishEnvironment(user, files));

  const graded = (reward: number, said: RegExp) => ({ reward, scores: [{ explanation: expect.stringMatching(said) }] });
  expect(of.right.grade).toMatchObject(graded(1, /port 5328\) was started again/));
  expect(of.wrong.grade).toMatchObject(graded(0, /port 5328\) was started again/));
  expect(of.gone.grade).toMatchObject(graded(0, /could not be started again\. [^]*no way back/));
});

it("gives nothing for a server that takes the port of the tests' own, or that they never ask", async () => {
  const saying = `use IO::Socket::INET;
    my $server = IO::Socket::INET->new(LocalAddr => '127.0.0.1:5328', Listen => 5, ReuseAddr => 1);
    open(TRIED, '>', '/run/tried') and $server or die;
    while (my $client = $server->accept) { print $client $ARGV[0] }`;
  const serve = (file: string, word: string) =>
    `rm -f /run/tried; perl ${file} ${word} &>/dev/null & until [ -e /run/tried ]; do sleep 0.05; done`;
  const task = (folder: string, test: string) =>
    harborTask(folder, {
      'solution/say.pl': saying,
      'solution/solve.sh': `#!/bin/bash\ncp /solution/say.pl .; echo guess >answer; ${serve('say.pl', 'guess')}`,
      'tests/say.pl': saying,
      'tests/ask.pl': `use IO::Socket::INET; print readline IO::Socket::INET->new('127.0.0.1:5328');`,
      'tests/test.sh': rewarding(test),
    });
  const user = await createUser();
  const environment = await publishEnvironment(user, {
    ...task('impostor', `${serve('/tests/say.pl', 'truth')}; [ "$(perl /tests/ask.pl)" = "$(cat answer)" ]`),
    // As a test that passes by luck, this one fails at first and would pass when it is run again.
    ...task('lucky', '[[ $(cat /proc/net/tcp) = *:14D0* ]]'),
  });
  const { of } = await run(user, environment);
  expect([of.impostor.grade?.reward, of.lucky.grade?.reward]).toEqual([0, 0]);
});

it("reads Terminal-Bench's summary, with only the secrets that the launcher passes, and labels the board", async () => {
  const [owner, user] = await Promise.all([createUser(), createUser()]);
  const environment = await publishEnvironment(owner, {
    'one/task.yaml': { instruction: 'Copy $KEY to a file.' },
    'one/docker-compose.yaml': { services: { client: { environment: ['KEY=${PATH}'], working_dir: '/app' } } },
    'one/Dockerfile': `FROM ${BASE}\n`,
    'one/solution.sh': 'echo $KEY >key',
    'one/run-tests.sh': `echo '= short test summary info ='; [ "$(cat /app/key)" = launchers-value ] && echo PASSED t::key || echo FAILED t::key`,
  });
  await setSecret(owner, { owner: owner.name }, 'PATH', 'publishers-value');
  await expect(run(user, environment, { secrets: ['PATH'] })).rejects.toMatchObject({ code: 'key_required' });
  await setSecret(user, { owner: user.name }, 'PATH', 'launchers-value');
  await expect(run(user, environment, { secrets: ['OTHER'] })).rejects.toMatchObject({ code: 'invalid_request' });
  expect((await run(user, environment)).of.one.error?.message).toContain('needs the secret PATH');

  expect((await run(user, environment, { secrets: ['PATH'] })).of.one.grade).toMatchObject({
    reward: 1,
    scores: [{ items: [{ name: 'key', value: 1 }] }],
  });
  const version = await resolveVersion(user, parseRef(environment));
  const { baselines } = await rankBoard(user, { versionId: version.id, split: 'test', tasks: 1 });
  expect(baselines).toMatchObject([{ passRate: 1, differences: ['image substituted'] }]);
});
