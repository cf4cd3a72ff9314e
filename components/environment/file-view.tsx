import { Binary, Download, EyeOff, File } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ListedFile } from '@/lib/core/api/registry';
import { plural } from '@/lib/core/format';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { Card } from '../ui/card';
import { CopyButton } from '../ui/copy';
import { EmptyState } from '../ui/empty-state';
import { highlight } from '../ui/highlight';
import { formatBytes } from './labels';

const MAX_LINES = 2000;

interface Preview {
  /** Null when the file is not text. */
  text: string | null;
  truncated: boolean;
}

/** Lines never wrap, which keeps each number beside its line. */
function Source({ lines, language }: { lines: string[]; language: string | undefined }): ReactNode {
  return (
    <div className="relative flex py-2 font-mono text-xs/5">
      <div aria-hidden className="shrink-0 select-none">
        {lines.map((_, index) => (
          <a key={index} id={`L${index + 1}`} href={`#L${index + 1}`} tabIndex={-1} className="line-number">
            {index + 1}
          </a>
        ))}
      </div>
      <pre tabIndex={0} dir="ltr" className="min-w-0 flex-1 overflow-x-auto pr-4">
        <code>{highlight(lines.join('\n'), language)}</code>
      </pre>
    </div>
  );
}

function Content({ path, preview }: { path: string; preview: Preview | null }): ReactNode {
  if (!preview) {
    return (
      <EmptyState icon={<EyeOff />} title="This file is withheld" className="border-0">
        It holds a hidden split, which only maintainers can read. A pull leaves it out and verifies the rest.
      </EmptyState>
    );
  }
  if (preview.text === null) {
    return (
      <EmptyState icon={<Binary />} title="This file is not text" className="border-0">
        Download it to see what it holds.
      </EmptyState>
    );
  }
  if (preview.text === '') return <EmptyState icon={<File />} title="This file is empty" className="border-0" />;
  const all = preview.text.replace(/\r?\n$/, '').split(/\r\n?|\n/);
  const lines = all.slice(0, MAX_LINES);
  return (
    <>
      {(preview.truncated || all.length > MAX_LINES) && (
        <p className="text-muted border-b px-4 py-2 text-xs">
          Only the start of this file is shown ({plural(lines.length, 'line')}). Download it for the rest.
        </p>
      )}
      <Source lines={lines} language={path.split(/[./]/).at(-1)?.toLowerCase()} />
    </>
  );
}

interface FileViewProps {
  file: ListedFile;
  /** Null when the file is withheld. */
  preview: Preview | null;
  downloadUrl: string;
}

export function FileView({ file, preview, downloadUrl }: FileViewProps): ReactNode {
  return (
    <Card>
      <div className="bg-subtle flex min-h-11 flex-wrap items-center gap-x-3 gap-y-1 border-b py-1.5 pr-2 pl-4">
        <h2 className="min-w-0 font-mono text-[13px] font-medium wrap-anywhere">
          <bdi>{file.path}</bdi>
        </h2>
        <span className="text-muted text-xs">{formatBytes(file.size)}</span>
        {file.executable && <Badge>Executable</Badge>}
        {file.hidden && (
          <Badge>
            <EyeOff /> {file.withheld ? 'Withheld' : 'Withheld from others'}
          </Badge>
        )}
        {preview && (
          <div className="ml-auto flex items-center gap-1.5">
            {preview.text && !preview.truncated && <CopyButton text={preview.text} label="Copy file" />}
            <Button asChild size="sm">
              <a href={downloadUrl} download>
                <Download /> Download
              </a>
            </Button>
          </div>
        )}
      </div>
      <Content path={file.path} preview={preview} />
    </Card>
  );
}
