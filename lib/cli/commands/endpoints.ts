import type { Command } from 'commander';
import * as api from '@/lib/core/api/models';
import { call } from '../client';
import { day, print, table } from '../output';
import { allPages } from '../pages';

function allEndpoints(): Promise<api.EndpointList> {
  return allPages('endpoints', (query) => call(api.listEndpoints, { query }));
}

function describeEndpoints({ endpoints }: api.EndpointList): string {
  if (endpoints.length === 0) return 'No verified endpoints. Add one with: envhub endpoints add URL';
  return table(
    ['BASE URL', 'VERIFIED ON'],
    endpoints.map(({ baseUrl, createdAt }) => [baseUrl, day(createdAt)]),
  );
}

export function addEndpointCommands(program: Command): void {
  const endpoints = program.command('endpoints').description("manage the hub's verified model endpoints (admins)");

  endpoints
    .command('list', { isDefault: true })
    .description('list the verified endpoints')
    .action(async (_options: unknown, command: Command) => print(command, await allEndpoints(), describeEndpoints));

  endpoints
    .command('add')
    .description('trust an endpoint to serve the models it names and to receive hidden splits')
    .argument('<base-url>', 'usually ends in /v1')
    .action(async (baseUrl: string, _options: unknown, command: Command) => {
      print(command, await call(api.addEndpoint, { body: { baseUrl } }), (added) => `Verified ${added.baseUrl}.`);
    });

  endpoints
    .command('remove')
    .description('stop trusting an endpoint')
    .argument('<base-url>', 'usually ends in /v1')
    .action(async (baseUrl: string, _options: unknown, command: Command) => {
      const removed = await call(api.removeEndpoint, { query: { baseUrl } });
      print(command, removed, () => `${removed.baseUrl} is no longer verified.`);
    });
}
