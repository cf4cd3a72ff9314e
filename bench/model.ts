// A model with no latency, in a process of its own. It answers a sum, and prints its address.
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

const WORKING = 'First I read the numbers, then I add them, and then I check the result once more. '.repeat(3);

const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
  let body = '';
  request.setEncoding('utf8').on('data', (text: string) => (body += text));
  request.on('end', () => {
    const [, a, b] = /(\d+) \+ (\d+)/.exec(body) ?? [];
    const message = { role: 'assistant', content: `${WORKING}\nA: ${Number(a) + Number(b)}` };
    const usage = { prompt_tokens: 70, completion_tokens: 70 };
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ choices: [{ index: 0, message, finish_reason: 'stop' }], usage }));
  });
});

server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`));
process.stdin.on('close', () => process.exit(0)).resume();
