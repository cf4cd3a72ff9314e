// What a hub's API gives of its data, recorded by one release and asked again of a later one.
import { buffer } from 'node:stream/consumers';
import { OPERATIONS } from '@/lib/core/api';
import { isRaw, operationUrl } from '@/lib/core/api/operation';

type Values = Record<string, string>;

/** Fills in each operation whose path matches. */
export interface Place {
  paths: RegExp;
  params?: Values;
  query?: Values;
}

export interface Read {
  path: string;
  params: Values;
  query: Values;
  /** Absent where a reply is worked out, or depends on the day. A file's is in base64. */
  reply?: unknown;
}

interface Visit {
  url: string;
  token: string;
}

/** These give what was stored, so a later release may only add to their replies. */
const STORED = new Set([
  ...['getTask', 'listFiles', 'listTasks', 'listVersions', 'readFile', 'getDraft', 'downloadDraftFile'],
  ...['getRun', 'listRollouts', 'getRollout', 'listArtifacts', 'downloadArtifact', 'getRolloutImage'],
  ...['getAudit', 'listQuarantine', 'getFlags', 'getScan', 'listScanAnswers', 'listControls'],
  ...['getTrainingJob', 'listTrainingTasks', 'getSubset', 'getGrowth', 'listVariants', 'getThread', 'getCollection'],
  ...['listModels', 'listEndpoints', 'getTeam', 'listMembers', 'listSecrets', 'listActivity'],
]);
const GETS = OPERATIONS.filter(({ op }) => op.method === 'GET');

/** The reply has passed today's schema. */
export async function ask({ url, token }: Visit, { path, params, query }: Read) {
  const { op } = GETS.find((each) => each.op.path === path)!;
  const response = await fetch(url + operationUrl(op, params, query), {
    headers: { authorization: `Bearer ${token}` },
  });
  const [{ status }, bytes] = [response, await buffer(response.body!)];
  if (isRaw(op.reply) && response.ok) return { status, reply: bytes.toString('base64') };
  const reply = JSON.parse(bytes.toString().replaceAll(url, 'http://hub'));
  if (response.ok && !isRaw(op.reply)) op.reply.parse(reply);
  return { status, reply };
}

/** Keeps each read that succeeds. */
export async function recordReads(visit: Visit, places: Place[]): Promise<Read[]> {
  const reads: Read[] = [];
  const unseen = new Set(STORED);
  for (const { paths, params = {}, query: offered = {} } of places) {
    for (const { id, op } of GETS.filter((each) => paths.test(each.op.path))) {
      const query = Object.fromEntries(Object.entries(offered).filter(([name]) => name in (op.query?.shape ?? {})));
      const read = { path: op.path, params, query };
      const { status, reply } = await ask(visit, read);
      if (status >= 500) throw new Error(`${op.path} answered ${status}: ${JSON.stringify(reply)}`);
      if (status !== 200) continue;
      reads.push(STORED.has(id) ? { ...read, reply } : read);
      unseen.delete(id);
    }
  }
  if (unseen.size > 0) throw new Error(`The sample has nothing for ${[...unseen].join(', ')}.`);
  return reads;
}
