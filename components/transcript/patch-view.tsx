import type { ReactNode } from 'react';
import { plural } from '@/lib/core/format';
import type { ChangeStatus } from '@/lib/core/left';
import type { FilePatch, PatchLine } from '@/lib/core/patch';
import { excerpt } from '@/lib/core/text';
import { Badge } from '../ui/badge';
import { cn } from '../ui/cn';
import { Summary } from '../ui/summary';

const OPEN_FILES = 10;
const LINE_LENGTH = 1000;

const LINES: Record<PatchLine['kind'], { sign: string; classes: string }> = {
  added: { sign: '+', classes: 'bg-pass-soft' },
  removed: { sign: '-', classes: 'bg-fail-soft' },
  same: { sign: '', classes: '' },
  hunk: { sign: '', classes: 'bg-subtle text-muted' },
  note: { sign: '', classes: 'text-muted italic' },
};
const MODES: Record<string, string> = { '100755': 'executable', '100644': 'not executable', '120000': 'link' };

export function StatusBadge({ status }: { status: ChangeStatus }): ReactNode {
  return <Badge tone={status === 'added' ? 'pass' : status === 'removed' ? 'fail' : 'neutral'}>{status}</Badge>;
}

export function DiffLines({ lines, numbered = false }: { lines: PatchLine[]; numbered?: boolean }): ReactNode {
  return (
    <div className="font-mono text-xs/5">
      {lines.map(({ kind, text, before, after }, index) => (
        <div key={index} className={cn('flex pr-2', LINES[kind].classes)}>
          {numbered && (
            <span aria-hidden className="text-muted flex shrink-0 text-right select-none">
              <span className="w-10 max-sm:hidden">{before}</span>
              <span className="w-10">{after}</span>
            </span>
          )}
          <span className="w-6 shrink-0 text-center select-none">{LINES[kind].sign}</span>
          <span className="min-h-5 min-w-0 wrap-anywhere whitespace-pre-wrap">
            {excerpt(text.replace(/\r$/, ''), LINE_LENGTH)}
          </span>
        </div>
      ))}
    </div>
  );
}

function FileDiff({ file, open }: { file: FilePatch; open: boolean }): ReactNode {
  const { path, status, binary, mode, added, removed, lines } = file;
  const unshown = added + removed - lines.filter(({ kind }) => kind === 'added' || kind === 'removed').length;
  const remark = binary
    ? 'A binary file. The download has its bytes.'
    : unshown > 0
      ? `The download has ${plural(unshown, 'more changed line')}.`
      : lines.length === 0 && 'No line changed.';
  return (
    <details open={open}>
      <Summary className="text-fg hover:bg-hover w-auto gap-2 px-4 py-2">
        <bdi className="min-w-0 font-mono text-xs font-medium wrap-anywhere">{excerpt(path, 300)}</bdi>
        {status !== 'changed' && <StatusBadge status={status} />}
        {mode && <Badge tone="outline">{MODES[mode] ?? excerpt(mode, 8)}</Badge>}
        <span className="ml-auto shrink-0 text-xs tabular-nums">
          {binary ? (
            <span className="text-muted">binary</span>
          ) : (
            <>
              <span className="text-pass">+{added}</span> <span className="text-fail">−{removed}</span>
            </>
          )}
        </span>
      </Summary>
      <div className="border-t">
        <DiffLines lines={lines} numbered />
        {remark && <p className="text-muted px-4 py-2 text-xs">{remark}</p>}
      </div>
    </details>
  );
}

export function PatchView({ files }: { files: FilePatch[] }): ReactNode {
  return (
    <div className="divide-y">
      {files.map((file, index) => (
        <FileDiff key={index} file={file} open={index < OPEN_FILES && file.status !== 'removed' && !file.binary} />
      ))}
    </div>
  );
}
