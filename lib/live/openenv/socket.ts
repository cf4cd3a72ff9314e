// OpenEnv's WebSocket: one session, one reply for each frame, in order, and never a frame unasked.
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer, type WebSocket } from 'ws';
import { z } from 'zod';
import { messageOf, type ErrorCode, type HubError } from '@/lib/core/errors';
import { parseSentJson, stringifyJson } from '@/lib/core/json';
import { MAX_MESSAGE_BYTES } from '../addresses';
import { choiceFrom } from '../agent-tools';
import type { Session } from '../stage';
import type { Visit } from '../visit';
import { answerRpc } from './rpc';
import { callResult, readAction, RESET_HINT, stateOf, stepResult, wireTools, type StepResult } from './wire';

/** Past this many unanswered frames the socket is not read. */
const BACKLOG = 8;
const PING_MS = 30_000;
const CODES: Partial<Record<ErrorCode, string>> = {
  invalid_request: 'VALIDATION_ERROR',
  hub_full: 'CAPACITY_REACHED',
  forbidden: 'SESSION_ERROR',
  rate_limited: 'RATE_LIMITED',
};

const sockets = new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: MAX_MESSAGE_BYTES });
const frameSchema = z.object({ type: z.string(), data: z.unknown().optional() });

/** Counts one more, and gives a refusal if that is one too many. */
export type CountFrame = () => Promise<HubError | null>;
type CountedVisit = Visit & { count: CountFrame | undefined };

interface Frame {
  type: string;
  data: object;
}

const failure = (code: string, message: string, more?: object): Frame => ({
  type: 'error',
  data: { message, code, ...more },
});

function refusalFrame({ code, message, problems, retryAfter }: HubError, { stage }: Visit): Frame {
  return failure(CODES[code] ?? 'EXECUTION_ERROR', message, {
    ...(code === 'invalid_request' && { errors: problems }),
    ...(code === 'rate_limited' && { retry_after: retryAfter }),
    ...(code === 'hub_full' && { active_sessions: stage.open, max_sessions: stage.most }),
  });
}

async function step(data: unknown, session: Session, { venue }: Visit): Promise<StepResult> {
  const tools = session.episode?.tools ?? [];
  const asked = readAction(data, tools);
  if (asked.kind === 'list') {
    return { observation: { tools: wireTools(await session.tools(venue)) }, reward: null, done: stateOf(session).done };
  }
  const seen = await session.step(asked.action, RESET_HINT);
  return asked.tool === undefined ? stepResult(seen) : callResult(seen, asked.tool, tools);
}

/** Null for `close`. */
async function answer(text: string, session: Session, first: CountedVisit): Promise<Frame | null> {
  const overRate = await first.count?.();
  if (overRate) throw overRate;
  let parsed: unknown;
  try {
    parsed = parseSentJson(text);
  } catch (error) {
    return failure('INVALID_JSON', `The frame is not JSON: ${messageOf(error)}`);
  }
  const { type, data } = frameSchema.safeParse(parsed).data ?? {};
  if (type === 'close') return null;
  const visit = { ...first, venue: await first.again() };
  switch (type) {
    case 'reset':
      return { type: 'observation', data: stepResult(await session.reset(visit.venue, choiceFrom(data))) };
    case 'step':
      return { type: 'observation', data: await step(data, session, visit) };
    case 'state':
      return { type: 'state', data: stateOf(session) };
    case 'mcp':
      return { type: 'mcp', data: await answerRpc(visit, data, session) };
    default:
      return failure('UNKNOWN_TYPE', "A frame's type is reset, step, state, mcp or close.");
  }
}

function converse(socket: WebSocket, session: Session, visit: CountedVisit): void {
  let answered = Promise.resolve();
  let waiting = 0;
  async function reply(text: string): Promise<void> {
    let lostAccess = false;
    const frame = await answer(text, session, visit).catch((error: unknown) => {
      const refusal = visit.refusal(error);
      lostAccess = refusal.code === 'forbidden';
      return refusalFrame(refusal, visit);
    });
    if (frame) await new Promise((sent) => socket.send(stringifyJson(frame), sent));
    if (!frame || lostAccess) await session.close();
    if (--waiting < BACKLOG) socket.resume();
  }
  // Keeps proxies from closing a quiet socket, and finds a peer that has vanished.
  const pings = setInterval(() => socket.ping(), PING_MS).unref();
  session.onClose = () => socket.close();
  socket.on('error', () => socket.terminate());
  socket.on('message', (data: Buffer) => {
    if (++waiting >= BACKLOG) socket.pause();
    answered = answered.then(() => reply(data.toString()));
  });
  socket.on('close', () => {
    clearInterval(pings);
    void session.close();
  });
}

/** Throws before the handshake, where it cannot be accepted. */
export function acceptSocket(visit: CountedVisit, request: IncomingMessage, raw: Duplex, head: Buffer): void {
  const { stage, venue, query, others } = visit;
  // The last worker accepts, since the client can show a frame's message but not a refused handshake's.
  if (others) stage.requireRoom();
  const joined = query.get('session_id');
  const session = joined ? stage.session(venue, joined) : stage.openSession(venue);
  raw.once('close', () => void session.close());
  sockets.handleUpgrade(request, raw, head, (socket) => converse(socket, session, visit));
}
