// flags, grep and scan: list and review flagged rollouts, and look through a run's transcripts.
import { Option, type Command } from 'commander';
import * as api from '@/lib/core/api/flags';
import type { Reviewed } from '@/lib/core/api/reviewed';
import { getRun } from '@/lib/core/api/runs';
import {
  FLAG_NAMES,
  flagKindSchema,
  hasFlags,
  messagePath,
  REVIEWED_RULE,
  reviewCounts,
  STATUS_NAMES,
} from '@/lib/core/flag';
import { formatCount, formatInterval, formatPercent } from '@/lib/core/format';
import { parseRef } from '@/lib/core/names';
import { excerpt } from '@/lib/core/text';
import { unsearchedText } from '@/lib/core/run-text';
import { ENVIRONMENT, ROLLOUT, RUN } from '../arguments';
import { call } from '../client';
import { readCredentials } from '../credentials';
import { integerOption } from '../options';
import { print, table } from '../output';
import { addScanCommands } from './flags-scans';

function indented(text: string): string {
  return text.replace(/^/gm, '    ');
}

function describeFlagged({
  rolloutId,
  taskId,
  trial,
  model,
  environment,
  passed,
  status,
  flags,
  reviews,
}: api.Flagged): string {
  const outcome = passed === null ? 'no score' : passed ? 'passed' : 'failed';
  return [
    `${rolloutId}: ${status ? STATUS_NAMES[status] : 'No flags'}`,
    `${model} on ${environment}, task ${taskId}, trial ${trial}: ${outcome}`,
    ...flags.flatMap((flag) => [
      `  ${FLAG_NAMES[flag.kind]}: ${flag.reason}`,
      flag.evidence && indented(flag.evidence),
      flag.model
        ? indented(`${flag.model} answered yes to: ${flag.question}`)
        : flag.actor && indented(`by ${flag.actor}`),
      flag.message !== null && indented(readCredentials().url + messagePath(rolloutId, flag.message)),
    ]),
    ...reviews.map(
      ({ createdAt, actor, decision, note }) => `  ${createdAt} ${actor} ${decision} it${note ? `: ${note}` : '.'}`,
    ),
  ]
    .filter(Boolean)
    .join('\n');
}

function more(nextCursor: string | null): string {
  return nextCursor ? `\nThere may be more: add --cursor ${nextCursor}` : '';
}

function describeQueue({ rollouts, counts, nextCursor }: api.ReviewQueue): string {
  const totals = Object.entries(counts).map(([status, count]) => `${formatCount(count)} ${status}`);
  const rows = rollouts.map(({ rolloutId, status, passed, model, taskId, flags }) => [
    rolloutId,
    status ?? '',
    passed ? 'passed' : 'failed',
    model,
    excerpt(taskId, 30),
    `${excerpt(flags[0]?.reason ?? '', 80)}${flags.length > 1 ? ` (+${flags.length - 1})` : ''}`,
    [...new Set(flags.map(({ kind }) => FLAG_NAMES[kind]))].join(', '),
  ]);
  const list =
    rows.length > 0
      ? table(['ROLLOUT', 'STATUS', 'OUTCOME', 'MODEL', 'TASK', 'REASON', 'FLAGS'], rows)
      : 'Nothing to list.';
  return `${list}\n${totals.join(', ')}${more(nextCursor)}`;
}

function describeScore({ passRate, reviewed }: { passRate: number | null; reviewed: Reviewed }): string {
  return [
    `Raw       ${formatPercent(passRate)}`,
    `Reviewed  ${formatPercent(reviewed.passRate)} (95% interval ${formatInterval(reviewed.interval)})`,
    `Flagged   ${hasFlags(reviewed) ? reviewCounts(reviewed).join(', ') : 'none'}`,
    REVIEWED_RULE,
  ].join('\n');
}

function describeHits({ hits, nextCursor, expired }: api.Hits): string {
  const unsearched = expired ? `\n${unsearchedText(expired)}` : '';
  if (hits.length === 0) return `No message holds that.${unsearched}`;
  const rows = hits.map(({ rolloutId, message, place, before, match, after }) => [
    rolloutId,
    String(message),
    place,
    before + match + after,
  ]);
  return table(['ROLLOUT', 'MESSAGE', 'IN', 'TEXT'], rows) + more(nextCursor) + unsearched;
}

interface SearchOptions {
  in?: api.Place;
  limit: number;
  cursor?: string;
}

/** A page ends when the hub's time for it is up, so this reads on until it has as many as were asked for. */
async function search(id: string, q: string, { limit, cursor, in: place }: SearchOptions): Promise<api.Hits> {
  const found: api.Hits = { hits: [], nextCursor: cursor ?? null };
  do {
    const query = {
      q,
      in: place,
      cursor: found.nextCursor ?? undefined,
      limit: Math.min(200, limit - found.hits.length),
    };
    const { hits, ...rest } = await call(api.searchTranscripts, { params: { id }, query });
    found.hits.push(...hits);
    Object.assign(found, rest);
  } while (found.nextCursor !== null && found.hits.length < limit);
  return found;
}

export function addFlagCommands(program: Command): void {
  const flags = program.command('flags').description('review flagged rollouts');
  flags
    .command('list')
    .description("list an environment's review queue")
    .argument(...ENVIRONMENT)
    .addOption(
      new Option('--status <status>', 'default: open').choices(api.queueFilterSchema.shape.status.unwrap().options),
    )
    .addOption(new Option('--kind <kind>', 'only rollouts with such a flag').choices(flagKindSchema.options))
    .addOption(new Option('--outcome <outcome>', 'only these').choices(['passed', 'failed']))
    .option('--run <id>', "only this run's")
    .option('--limit <n>', 'at most this many (default: 25)', integerOption)
    .option('--cursor <cursor>', 'go on from an earlier page')
    .action(async (ref: string, query: Omit<api.QueueFilter, 'limit'> & { limit?: number }, command: Command) => {
      const { owner, name } = parseRef(ref);
      print(command, await call(api.getReviewQueue, { params: { owner, name }, query }), describeQueue);
    });

  flags
    .command('show')
    .description("print a rollout's flags and reviews")
    .argument(...ROLLOUT)
    .action(async (id: string, _options: unknown, command: Command) => {
      print(command, await call(api.getFlags, { params: { id } }), describeFlagged);
    });

  flags
    .command('add')
    .description('flag a rollout')
    .argument(...ROLLOUT)
    .requiredOption('--note <text>', 'what is wrong with it')
    .option('--message <n>', 'the message that shows it, from 1', integerOption)
    .action(async (id: string, body: { note: string; message?: number }, command: Command) => {
      print(command, await call(api.flagRollout, { params: { id }, body }), describeFlagged);
    });

  for (const [verb, decision, description] of [
    ['confirm', 'confirmed', 'confirm a flagged rollout as a hack, which the reviewed score counts as a failure'],
    ['dismiss', 'dismissed', "dismiss a rollout's flags"],
  ] as const) {
    flags
      .command(verb)
      .description(description)
      .argument(...ROLLOUT)
      .option('--note <text>', 'why')
      .action(async (id: string, { note }: { note?: string }, command: Command) => {
        print(command, await call(api.reviewRollout, { params: { id }, body: { decision, note } }), describeFlagged);
      });
  }

  flags
    .command('score')
    .description("print a run's raw and reviewed score")
    .argument(...RUN)
    .action(async (id: string, _options: unknown, command: Command) => {
      const [{ passRate }, reviewed] = await Promise.all([
        call(getRun, { params: { id } }),
        call(api.getReviewedScore, { params: { id } }),
      ]);
      print(command, { passRate, reviewed }, describeScore);
    });

  program
    .command('grep')
    .description('search all messages and tool calls of a run')
    .argument(...RUN)
    .argument('<text>', 'plain text, in any case')
    .addOption(new Option('--in <place>', 'only there').choices(api.placeSchema.options))
    .option('--limit <n>', 'at most this many', integerOption, 50)
    .option('--cursor <cursor>', 'go on from an earlier search')
    .action(async (id: string, text: string, options: SearchOptions, command: Command) => {
      print(command, await search(id, text, options), describeHits);
    });

  addScanCommands(program);
}
