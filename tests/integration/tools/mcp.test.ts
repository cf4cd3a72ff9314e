import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { play, type Setting } from './support';

const { outputFiles } = await build({
  entryPoints: [new URL('mcp-server.mjs', import.meta.url).pathname],
  bundle: true,
  format: 'esm',
  platform: 'node',
  external: ['/opt/envhub/*'],
  write: false,
});
const files = {
  'server.mjs': outputFiles[0]!.text,
  'seed.sql': 'CREATE TABLE notes (id INTEGER PRIMARY KEY, text TEXT, author TEXT);',
};
const server = { type: 'mcp', command: ['node', 'server.mjs'], files: ['server.mjs'] };
const paged = { ...server, variables: { PAGED: 'task {id}' } };

test('a server on the official SDK gives its tools, and shares the database', async () => {
  const { call, said, schemaOf, finish } = await play({
    tools: [
      { ...server, hidden: { author: { column: 'user' } } },
      { type: 'database', seed: 'seed.sql' },
    ],
    files,
    task: { metadata: { user: 'u-1' } },
    commandSeconds: 2,
  });
  expect(schemaOf('count').description).toBe('Counts.');
  expect(schemaOf('note').parameters).toEqual({
    type: 'object',
    properties: { text: { type: 'string' } },
    required: ['text'],
  });
  expect([await said('count'), await said('count')]).toEqual(['1', '2']);
  expect(await said('note', { text: 'Hello' })).toBe('Note 1');
  expect(await call('note', { text: 'Hello', author: 'u-2' })).toMatchObject({ error: 'bad_call' });
  expect(await call('note', { text: 5 })).toMatchObject({ error: 'bad_call' });
  expect(await call('refuse')).toMatchObject({ error: 'failed', content: 'Not today.' });
  expect(await call('media')).toMatchObject({
    content: '[audio/wav of 3 bytes, which cannot be shown]\nAn embedded note.\n[Another: note://2]',
    images: [{ mediaType: 'image/gif', width: 1, height: 1 }],
  });
  expect(await said('structured')).toBe('{"n":1}');

  expect(await call('die')).toMatchObject({
    error: 'failed',
    content: expect.stringMatching(/exit code 5.*restarted/),
  });
  expect(await call('hang')).toMatchObject({ error: 'timeout' });
  expect([await said('count'), await said('note', { text: 'Again' })]).toEqual(['1', 'Note 2']);
  const { left } = await finish();
  expect(left['database-changes.txt']).toBe(
    '+ notes: id = 1, text = "Hello", author = "u-1"\n+ notes: id = 2, text = "Again", author = "u-1"\n',
  );
  expect(left['tools.log']).toContain('a log line on standard output');
});

test('every page of tools is read, and a prefix tells two of one name apart', async () => {
  const { names, said, call } = await play({
    tools: [
      { ...server, only: ['count'] },
      { ...paged, prefix: 'b_' },
    ],
    files,
  });
  expect(names).toEqual(['count', 'b_count', 'b_files_read', 'b_last']);
  expect(await said('b_files_read')).toBe('files/read in task one');
  expect(await call('b_last', { bad: true })).toMatchObject({
    error: 'bad_call',
    content: expect.stringContaining('Not like that.'),
  });
  expect(await call('b_last', { broken: true })).toMatchObject({
    error: 'failed',
    content: expect.stringContaining('It broke.'),
  });
});

/** The protocol by hand, for what a server on the SDK cannot be made to do. */
const byHand = (listed: string, before = ''): Setting => ({
  tools: [{ type: 'mcp', command: ['python3', '-u', 'server.py'], files: ['server.py'] }],
  files: {
    'server.py': `
import json, os, sys
${before}
for line in sys.stdin:
    request = json.loads(line)
    params = request.get("params", {})
    if params.get("name") == "ruin":
        open("/work/ruined", "w")
        sys.exit(1)
    result = {
        "initialize": {"protocolVersion": params.get("protocolVersion"), "capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}},
        "tools/list": {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in ("echo", "flood", "ruin")], ${listed}},
        "tools/call": {"content": [], "structuredContent": "x" * 2**25 if params.get("name") == "flood" else params.get("arguments")},
    }.get(request["method"])
    if result: print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}))
`,
  },
});

test('big integers survive, a flood is refused, and a server that the agent ruins is a scored failure', async () => {
  const { said, call, episode } = await play(byHand('', 'assert not os.path.exists("/work/ruined")'));
  expect(await call('flood')).toMatchObject({ error: 'failed', content: 'The result is larger than 32 MB.' });
  expect(await said('echo', '{"id": 9007199254740993}')).toBe('{"id":9007199254740993}');
  expect(await said('ruin')).toContain('no longer starts');
  expect(episode.stopReason).toBe('sandbox_lost');
});

test.each<[string, Setting, RegExp]>([
  [
    'two tools of one name',
    { tools: [...byHand('').tools, ...byHand('').tools], files: byHand('').files },
    /Two tools are named echo.*prefix/,
  ],
  ['a list without an end', byHand('"nextCursor": "again"'), /does not end/],
  ['a server that dies at once', byHand('', 'sys.exit("No config.")'), /exit code 1.\nNo config./],
  ['a program that is missing', { tools: [{ type: 'mcp', command: ['no-such-server'] }] }, /not in the sandbox/],
  [
    'a server that never answers',
    { tools: [{ type: 'mcp', command: ['sleep', '60'], setupSeconds: 0.3 }] },
    /more than 0.3 s/,
  ],
])('%s is an error of the environment', async (_fault, setting, message) => {
  await expect(play(setting)).rejects.toMatchObject({ kind: 'environment', message: expect.stringMatching(message) });
});
