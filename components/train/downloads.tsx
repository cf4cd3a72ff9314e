'use client';

import { ChevronDown, Download } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { downloadDataset, downloadRunExamples, type ExampleKind } from '@/lib/core/api/datasets';
import { operationUrl } from '@/lib/core/api/operation';
import type { RunSummary } from '@/lib/core/api/runs';
import { formatCount, plural } from '@/lib/core/format';
import { parseRef } from '@/lib/core/names';
import { Button } from '../ui/button';
import { DropdownItem, DropdownLabel, DropdownMenu, DropdownSeparator } from '../ui/dropdown-menu';

const SHAPES = { trl: 'For TRL', verl: 'For verl', plain: 'Plain' };
const FORMATS = { jsonl: 'JSONL', parquet: 'Parquet' };

type ExportedRun = Pick<RunSummary, 'id' | 'rollouts' | 'trials' | 'origin' | 'expiredTranscripts'>;

interface DatasetMenuProps {
  /** owner/name@version */
  environment: string;
  split?: string;
  subset?: string;
  label: string;
}

export function DatasetMenu({ environment, label, ...choice }: DatasetMenuProps): ReactNode {
  const { version, ...params } = parseRef(environment);
  const trigger = (
    <Button>
      <Download /> {label} <ChevronDown className="text-muted -mr-1" />
    </Button>
  );
  return (
    <DropdownMenu trigger={trigger}>
      {Object.entries(SHAPES).map(([shape, title], index) => (
        <Fragment key={shape}>
          {index > 0 && <DropdownSeparator />}
          <DropdownLabel>{title}</DropdownLabel>
          {Object.entries(FORMATS).map(([format, name]) => (
            <DropdownItem key={format} asChild>
              <a
                href={operationUrl(downloadDataset, params, { version, ...choice, shape, format })}
                download
                aria-label={`${title} as ${name}`}
              >
                {name}
              </a>
            </DropdownItem>
          ))}
        </Fragment>
      ))}
    </DropdownMenu>
  );
}

/** What stands beside a run's links, which ask for whatever is left. */
function expiryNote({ rollouts: { scored }, expiredTranscripts }: ExportedRun): string | null {
  if (!expiredTranscripts) return null;
  if (expiredTranscripts >= scored) return 'Its transcripts have expired';
  return `Without ${plural(expiredTranscripts, 'expired transcript')} of ${formatCount(scored)}`;
}

/** Only those that the run may have rows for. */
function exampleLinks(run: ExportedRun): [string, string][] {
  const { id, trials, origin, expiredTranscripts = 0 } = run;
  const { passed, scored } = run.rollouts;
  if (passed === 0 || origin === 'exploit' || expiredTranscripts >= scored) return [];
  const link = (label: string, kind: ExampleKind): [string, string] => [
    label,
    operationUrl(downloadRunExamples, { id }, { kind, skipExpired: expiredTranscripts > 0 || undefined }),
  ];
  const pairs = trials > 1 && passed < scored ? [link('Pass and fail pairs (DPO)', 'dpo')] : [];
  return [link('Passing transcripts (SFT)', 'sft'), ...pairs];
}

/** For a run's export menu. */
export function ExampleItems({ run }: { run: ExportedRun }): ReactNode {
  const [links, note] = [exampleLinks(run), expiryNote(run)];
  if (links.length === 0 && !note) return null;
  return (
    <>
      <DropdownSeparator />
      {links.length > 0 && <DropdownLabel>Training data</DropdownLabel>}
      {links.map(([label, href]) => (
        <DropdownItem key={label} asChild>
          <a href={href} download>
            {label}
          </a>
        </DropdownItem>
      ))}
      {note && <DropdownLabel>{note}</DropdownLabel>}
    </>
  );
}

export function ExampleButtons({ run }: { run: ExportedRun }): ReactNode {
  const note = expiryNote(run);
  return (
    <>
      {note && <span className="text-muted text-xs">{note}</span>}
      {exampleLinks(run).map(([label, href]) => (
        <Button key={label} asChild size="sm">
          <a href={href} download>
            <Download /> {label}
          </a>
        </Button>
      ))}
    </>
  );
}
