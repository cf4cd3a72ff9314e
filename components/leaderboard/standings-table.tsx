// A client component, so that the page carries its rows' data, and not all of their markup a second time.
'use client';

import type { ReactNode } from 'react';
import type { Standing } from '@/lib/core/api/leaderboards';
import { hasFlags } from '@/lib/core/flag';
import { plural } from '@/lib/core/format';
import { Badge } from '../ui/badge';
import { Link } from '../ui/link';
import { Table, Tbody, Td, Th, Thead, Tr } from '../ui/table';
import { EntryCells, EntryHeads } from './entry-cells';
import { boardHref } from './links';
import { SetupOrigin, SetupTags } from './setup-label';

export function StandingsTable({ standings }: { standings: Standing[] }): ReactNode {
  const reviewed = standings.some(({ entries }) => entries.some((entry) => hasFlags(entry.reviewed)));
  return (
    <Table label="Standings">
      <Thead>
        <Th>Environment and setup</Th>
        <Th numeric>Rank</Th>
        <EntryHeads reviewed={reviewed} />
      </Thead>
      <Tbody>
        {standings.map((standing) => (
          <StandingRows key={`${standing.ref} ${standing.split}`} standing={standing} reviewed={reviewed} />
        ))}
      </Tbody>
    </Table>
  );
}

function StandingRows({ standing, reviewed }: { standing: Standing; reviewed: boolean }): ReactNode {
  const href = boardHref(standing.ref, standing.split);
  const [name, version] = standing.ref.split('@');
  const board = (
    <div className="flex min-w-36 flex-wrap items-center gap-x-2 gap-y-0.5">
      <Link href={href} className="font-medium wrap-anywhere hover:underline">
        {name}
      </Link>
      <span className="text-muted text-xs">
        {version} · {standing.split} · {plural(standing.tasks, 'task')}
      </span>
      {!standing.latest && <Badge tone="outline">Not the latest</Badge>}
    </div>
  );
  if (standing.entries.length === 0) {
    return (
      <Tr>
        <Td>{board}</Td>
        <Td colSpan={reviewed ? 9 : 8} className="text-muted">
          No rank:{' '}
          <Link href={`${href}#unranked`} className="link">
            {plural(standing.unrankedRuns, 'unranked run')}
          </Link>
        </Td>
      </Tr>
    );
  }
  return standing.entries.map((entry) => (
    <Tr key={entry.setupHash}>
      <Td className="space-y-1">
        {board}
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <SetupOrigin setup={entry} />
          <SetupTags
            tags={[...new Set([...Object.entries(entry.settings).map((pair) => pair.join(' ')), ...entry.differences])]}
          />
        </div>
      </Td>
      <Td numeric>
        <Link href={href} className="hover:text-accent hover:underline">
          {entry.tied && '='}
          {entry.rank} <span className="text-muted">of {entry.of}</span>
        </Link>
        {entry.origin === 'upload' && <div className="text-muted text-xs">uploads</div>}
        {entry.origin === 'outside' && <div className="text-muted text-xs">run elsewhere</div>}
      </Td>
      <EntryCells entry={entry} reviewed={reviewed} />
    </Tr>
  ));
}
