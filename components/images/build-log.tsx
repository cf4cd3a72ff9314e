import type { ReactNode } from 'react';
import { CopyButton } from '../ui/copy';

/** Past this, the steps' titles are not set in bold. */
const MAX_PIECES = 2000;

/** A reversed column starts at its end and stays there as the log grows, until the reader scrolls up. */
export function BuildLog({ log }: { log: string }): ReactNode {
  const split = log.trimEnd().split(/^(==> .*)$/m);
  const pieces = split.length > MAX_PIECES ? [log] : split;
  return (
    <div className="bg-subtle relative rounded-md border">
      <div
        role="region"
        aria-label="Build log"
        tabIndex={0}
        className="flex max-h-[65vh] flex-col-reverse overflow-auto"
      >
        <pre dir="ltr" className="user-text py-2.5 pr-10 pl-3 text-xs/5">
          {pieces.map((piece, index) => (index % 2 ? <b key={index}>{piece}</b> : piece))}
        </pre>
      </div>
      <CopyButton text={log} label="Copy the log" className="bg-subtle absolute top-1.5 right-4" />
    </div>
  );
}
