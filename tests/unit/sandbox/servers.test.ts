import { expect, test } from 'vitest';
import type { Sandbox } from '@/lib/core/sandbox';
import { watchServers } from '@/lib/engine/harness/workspace/servers';

const server = { pid: 9, parent: 1, seconds: 60, name: 'app', folder: '/app', command: ['app'], variables: [] };

async function noted(processes: object[]) {
  const reports = ['', processes.map((each) => JSON.stringify({ ...server, ...each })).join('\n')];
  const run = async () => ({ report: reports.shift(), output: { head: '', omitted: 0, tail: '' } });
  const artifacts = await (await watchServers({ run } as unknown as Sandbox, {}))();
  return artifacts.flatMap(({ content }) => JSON.parse(Buffer.from(content).toString()));
}

test("a list of processes that the agent's own perl printed is read within bounds", async () => {
  const ports = Array.from({ length: 65_535 }, (_, index) => index + 1);
  const children = Array.from({ length: 1000 }, (_, index) => ({ pid: 10 + index, parent: 9, ports: [index + 1] }));
  expect((await noted([{ ports }, ...children])).map((each) => each.ports.length)).toEqual([64]);
  expect(await noted([{ ports: [80], variables: [`PAD=${'x'.repeat(2 ** 22)}`] }])).toHaveLength(0);
});
