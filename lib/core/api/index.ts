// Every operation of the REST API, by area.
import * as accounts from './accounts';
import * as bands from './bands';
import * as collections from './collections';
import * as comparisons from './comparisons';
import * as dashboards from './dashboards';
import * as leaderboards from './leaderboards';
import * as models from './models';
import type { Operation } from './operation';
import * as registry from './registry';
import * as runs from './runs';
import * as uploads from './uploads';

const AREAS: Record<string, object> = {
  Registry: registry,
  Runs: runs,
  Dashboards: dashboards,
  Leaderboards: leaderboards,
  Collections: collections,
  Bands: bands,
  Comparisons: comparisons,
  Imports: uploads,
  Models: models,
  Accounts: accounts,
};

function isOperation(value: unknown): value is Operation {
  return typeof value === 'object' && value !== null && 'method' in value && 'path' in value && 'reply' in value;
}

export const OPERATIONS: { area: string; id: string; op: Operation }[] = Object.entries(AREAS).flatMap(
  ([area, exported]) =>
    Object.entries(exported).flatMap(([id, op]: [string, unknown]) => (isOperation(op) ? [{ area, id, op }] : [])),
);
