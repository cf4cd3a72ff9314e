import {
  Bot,
  Coins,
  Flag,
  Link2,
  RotateCw,
  Settings2,
  SquareTerminal,
  User,
  Users,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { formatReward, formatSeconds } from '@/lib/core/format';
import { clockBefore, describePartEvent, FAULT_NAMES, faultsByResult } from '@/lib/core/part-event-text';
import type { FaultKind } from '@/lib/core/part-events';
import { STOP_REASONS } from '@/lib/core/run-text';
import {
  otherSeatsOf,
  type AssistantMessage,
  type Message,
  type ToolMessage,
  type TranscriptEvent,
} from '@/lib/core/transcript';
import { Badge } from '../ui/badge';
import { cn } from '../ui/cn';
import { holdsCode } from '../ui/holds-code';
import { Summary } from '../ui/summary';
import { FoldedText } from './fold';
import { PART_EVENT_ICONS, SimulatedTime, speakerOf } from './part-event';
import { Pictured, PictureView, type PictureUrl } from './pictures';
import { ToolCallView } from './tool-call';

const ROLES: Record<Message['role'], { Icon: LucideIcon; label: string }> = {
  system: { Icon: Settings2, label: 'System' },
  user: { Icon: User, label: 'User' },
  assistant: { Icon: Bot, label: 'Agent' },
  tool: { Icon: SquareTerminal, label: 'Result' },
};

const TOOL_ERRORS: Record<NonNullable<ToolMessage['error']>, string> = {
  bad_call: 'Bad tool call',
  failed: 'Failed',
  timeout: 'Timed out',
  cap: 'Hit a cap',
};

function AgentBody({ message: { content, reasoning, toolCalls = [] } }: { message: AssistantMessage }): ReactNode {
  return (
    <div className="space-y-2">
      {reasoning && (
        <details className="text-muted">
          <Summary className="text-xs font-medium">Thinking</Summary>
          <div className="mt-1.5 border-l-2 pl-3">
            <FoldedText text={reasoning} />
          </div>
        </details>
      )}
      {content && <FoldedText text={content} />}
      {!content && toolCalls.length === 0 && <p className="text-muted italic">An empty reply.</p>}
      {toolCalls.map((call, index) => (
        <ToolCallView key={index} call={call} />
      ))}
    </div>
  );
}

interface TurnProps {
  event: Extract<TranscriptEvent, { type: 'message' }>;
  anchor: string;
  number: number;
  urlOf: PictureUrl | undefined;
  /** The simulated time, where there is a world. */
  clock: number | undefined;
  /** How the world spoilt this result. */
  fault: FaultKind | undefined;
  agentName: string | undefined;
}

function Turn({
  event: { message, given, ms, screenshot },
  anchor,
  number,
  urlOf,
  clock,
  fault,
  agentName,
}: TurnProps): ReactNode {
  const { Icon, label } = message.role === 'user' && message.from ? speakerOf(message.from) : ROLES[message.role];
  const example = given && message.role === 'assistant';
  const agent = message.role === 'assistant' && !given;
  return (
    <li id={anchor} className="target:bg-accent-soft/50 scroll-mt-20 px-4 py-3">
      <div className="text-muted mb-1.5 flex flex-wrap items-center gap-x-2 gap-y-1 text-xs">
        <span className={cn('flex items-center gap-1.5 font-medium', agent ? 'text-accent' : 'text-fg')}>
          <Icon className="size-3.5" /> {example ? 'Example reply, from the prompt' : (agent && agentName) || label}
        </span>
        {message.role === 'tool' && <bdi className="min-w-0 font-mono wrap-anywhere">{message.name}</bdi>}
        {fault && <Badge tone="accent">{FAULT_NAMES[fault]}</Badge>}
        {message.role === 'tool' && message.error && !fault && <Badge tone="fail">{TOOL_ERRORS[message.error]}</Badge>}
        {message.role === 'assistant' && message.finish === 'length' && <Badge tone="fail">Cut off</Badge>}
        <span className="ml-auto tabular-nums">{!!ms && formatSeconds(ms / 1000)}</span>
        {clock !== undefined && <SimulatedTime ms={clock} />}
        <a
          href={`#${anchor}`}
          aria-label={`Link to message ${number}`}
          className="hover:text-fg flex h-6 items-center gap-1"
        >
          <Link2 className="size-3.5" /> {number}
        </a>
      </div>
      {message.role === 'assistant' ? (
        <AgentBody message={message} />
      ) : (
        <Pictured
          message={message}
          urlOf={urlOf}
          text={(text) => <FoldedText text={text} mono={message.role === 'tool' || holdsCode(text)} />}
        />
      )}
      {screenshot && (
        <div className="mt-2">
          <PictureView
            picture={screenshot}
            url={urlOf?.(screenshot)}
            label={`The page at message ${number}`}
            caption="The agent was not shown this screenshot."
          />
        </div>
      )}
    </li>
  );
}

function Aside({ Icon, children }: { Icon: LucideIcon; children: ReactNode }): ReactNode {
  return (
    <li className="bg-subtle text-muted flex gap-1.5 px-4 py-2 text-xs">
      <Icon className="mt-px size-3.5 shrink-0" /> <span className="min-w-0 wrap-anywhere">{children}</span>
    </li>
  );
}

interface ConversationProps {
  events: TranscriptEvent[];
  /** Starts each message's anchor, so that two transcripts can share a page. */
  anchor: string;
  urlOf?: PictureUrl;
  /** In place of "Agent". */
  agent?: string;
}

export function Conversation({ events, anchor, urlOf, agent }: ConversationProps): ReactNode {
  const messages: TranscriptEvent[] = events.filter(({ type }) => type === 'message');
  const numbers = new Map(messages.map((event, index) => [event, index + 1]));
  const totals = new Map<TranscriptEvent, number>();
  const clocks = clockBefore(events);
  const faults = faultsByResult(events);
  let total = 0;
  for (const event of events) if (event.type === 'reward') totals.set(event, (total += event.value));
  return (
    <ol className="divide-y">
      {events.map((event, index) => {
        const number = numbers.get(event) ?? 0;
        switch (event.type) {
          case 'message':
            return (
              <Turn
                key={index}
                clock={clocks[index]}
                fault={faults.get(event)}
                agentName={agent}
                event={event}
                urlOf={urlOf}
                number={number}
                anchor={`${anchor}${number}`}
              />
            );
          case 'retry':
            return (
              <Aside key={index} Icon={RotateCw}>
                The {event.role === 'judge' ? 'judge' : 'model'} was called again after{' '}
                {formatSeconds(event.waitMs / 1000)}, off the agent&rsquo;s clock. {event.cause}
              </Aside>
            );
          case 'reward':
            return (
              <Aside key={index} Icon={Coins}>
                Step reward{' '}
                <span className="text-fg font-medium tabular-nums">
                  {event.value > 0 && '+'}
                  {formatReward(event.value)}
                </span>
                , {formatReward(Number(totals.get(event)?.toFixed(12)))} so far.
              </Aside>
            );
          case 'question':
          case 'briefing':
          case 'change':
          case 'clock':
          case 'world':
          case 'fault': {
            const line = describePartEvent(event, clocks[index]);
            return (
              line && (
                <Aside key={index} Icon={PART_EVENT_ICONS[event.type]}>
                  {line}
                </Aside>
              )
            );
          }
          case 'stop':
            return (
              <Aside key={index} Icon={Flag}>
                {STOP_REASONS[event.reason]}
              </Aside>
            );
          case 'seat':
            return (
              <Aside key={index} Icon={Users}>
                The agent has the seat <span className="text-fg font-medium">{event.seat}</span>.
              </Aside>
            );
          case 'seated':
          case 'call':
          case 'artifact':
            return null;
        }
      })}
      {[...otherSeatsOf(events)].map(([seat, theirs]) => (
        <li key={seat}>
          <details>
            <Summary className="w-auto px-4 py-3 text-xs font-medium">What {seat} saw and did</Summary>
            <div className="border-t pl-4">
              <Conversation events={theirs} anchor={`${anchor}${seat}-`} urlOf={urlOf} agent={seat} />
            </div>
          </details>
        </li>
      ))}
    </ol>
  );
}
