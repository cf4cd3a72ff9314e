'use client';

import { FileCheck, Upload } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { cn } from '../ui/cn';

/** The file input lies unseen over the whole area, so dropping, clicking and the keyboard are all the browser's own. */
export function FileDrop({ file, onFile }: { file: File | null; onFile: (file: File) => void }): ReactNode {
  const [over, setOver] = useState(false);
  const Icon = file ? FileCheck : Upload;
  return (
    <div
      className={cn(
        'border-line-strong bg-surface hover:bg-subtle has-focus-visible:outline-accent relative flex flex-col items-center gap-1 rounded-lg border border-dashed px-4 text-center has-focus-visible:outline-2',
        file ? 'py-4' : 'py-10',
        over && 'border-accent bg-accent-soft',
      )}
    >
      <Icon className="text-muted mb-1 size-5" />
      <p className="font-medium wrap-anywhere">{file ? file.name : 'Drop a file here, or choose one'}</p>
      <p className="text-muted max-w-lg text-xs text-balance">
        {file
          ? 'Drop or choose another to replace it.'
          : 'CSV, xlsx, Parquet or JSON Lines of model, task and reward; tau-bench results; an Inspect .eval or .json log; a zip of a verifiers eval or a Harbor job.'}
      </p>
      <input
        type="file"
        aria-label="File of results"
        className="absolute inset-0 size-full cursor-pointer opacity-0"
        onDragEnter={() => setOver(true)}
        onDragLeave={() => setOver(false)}
        onDrop={() => setOver(false)}
        onChange={({ currentTarget: input }) => {
          const chosen = input.files?.[0];
          if (chosen) onFile(chosen);
          // Or choosing the same file again, after mending it, would not count as a change.
          input.value = '';
        }}
      />
    </div>
  );
}
