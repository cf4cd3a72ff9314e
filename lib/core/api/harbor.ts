// Tasks and transcripts in Harbor's formats.
import { nameSchema } from '../names';
import { versionQuery } from './fields';
import { operation } from './operation';

export const exportHarborTasks = operation({
  method: 'GET',
  path: '/environments/{owner}/{name}/harbor',
  summary: "Download a terminal environment's tasks as Harbor task folders, in a gzipped tar",
  scope: null,
  query: versionQuery.extend({
    split: nameSchema.optional().describe('Default: test, or else the first visible split.'),
  }),
  reply: { contentTypes: ['application/octet-stream'] },
});

export const exportTrajectory = operation({
  method: 'GET',
  path: '/rollouts/{id}/atif',
  summary: "Download a rollout's transcript as an ATIF trajectory",
  scope: null,
  reply: { contentTypes: ['application/octet-stream'] },
});
