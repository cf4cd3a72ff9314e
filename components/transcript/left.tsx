// What the agent left: a patch, files, changes to a database, and whatever else was kept for grading.
import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { downloadArtifact, type ArtifactPreview } from '@/lib/core/api/artifacts';
import { operationUrl } from '@/lib/core/api/operation';
import { formatBytes, plural } from '@/lib/core/format';
import { changesSchema, LEFT, type Changes } from '@/lib/core/left';
import { readPatch, type PatchLine } from '@/lib/core/patch';
import { excerpt } from '@/lib/core/text';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { Card, CardBody, CardHeader } from '../ui/card';
import { Summary } from '../ui/summary';
import { FoldedText } from './fold';
import { DiffLines, PatchView, StatusBadge } from './patch-view';

const DATABASE_CHANGES = 'database-changes.txt';
const SHOWN = { files: 100, perFile: 500, total: 2000 };
const LEFT_OUT = { special: 'a pipe or a device', link: "a link into the sandbox's own folders" };

interface Shown {
  id: string;
  artifact: ArtifactPreview;
}

function DownloadButton({ id, artifact: { name, size, withheld } }: Shown): ReactNode {
  if (withheld) return <Badge tone="outline">For maintainers only</Badge>;
  return (
    <Button asChild size="sm">
      <a href={operationUrl(downloadArtifact, { id }, { name })} aria-label={`Download ${name}, ${formatBytes(size)}`}>
        <Download /> {formatBytes(size)}
      </a>
    </Button>
  );
}

function Footnote({ children }: { children: ReactNode }): ReactNode {
  return <p className="text-muted border-t px-4 py-2 text-xs wrap-anywhere">{children}</p>;
}

function PatchCard({ id, artifact }: Shown): ReactNode {
  const files = readPatch(artifact.text ?? '', SHOWN);
  const lines = files.reduce((sum, { added, removed }) => sum + added + removed, 0);
  const whole = !artifact.truncated && files.length <= SHOWN.files;
  return (
    <Card>
      <CardHeader
        title="Patch"
        description={whole && files.length > 0 && `${plural(files.length, 'file')}, ${plural(lines, 'line')}`}
        actions={artifact.size > 0 && <DownloadButton id={id} artifact={artifact} />}
      />
      {artifact.size === 0 && <CardBody className="text-muted">The agent changed nothing.</CardBody>}
      <PatchView files={files.slice(0, SHOWN.files)} />
      {!whole && <Footnote>This is only the start. The download has all of it.</Footnote>}
    </Card>
  );
}

function FilesCard({ id, listed, archive }: { id: string; listed: Changes; archive?: ArtifactPreview }): ReactNode {
  const { fault, leftOut } = listed;
  // A new or removed folder is told by its files, where it has any.
  const parents = new Set(listed.changes.map(({ path }) => path.slice(0, path.lastIndexOf('/'))));
  const changes = listed.changes.filter(({ path, status }) => status === 'changed' || !parents.has(path));
  return (
    <Card>
      <CardHeader
        title="Files left"
        description={changes.length > 0 && `${plural(changes.length, 'change')} since the start`}
        actions={archive && <DownloadButton id={id} artifact={archive} />}
      />
      {changes.length === 0 && (
        <CardBody className="text-muted wrap-anywhere">
          {fault ? `The agent's work could not be kept. ${excerpt(fault, 2000)}` : 'The agent changed nothing.'}
        </CardBody>
      )}
      <ul className="divide-y">
        {changes.slice(0, SHOWN.files).map(({ path, status, type, size }) => {
          const there = type === 'file' && status !== 'removed';
          const label = `${excerpt(path, 300)}${type === 'directory' ? '/' : ''}`;
          return (
            <li key={path} className="flex items-center gap-2 px-4 py-1.5">
              <bdi className="min-w-0 font-mono text-xs/6 wrap-anywhere">
                {there && archive && !archive.withheld ? (
                  <a
                    href={operationUrl(downloadArtifact, { id }, { name: archive.name, path })}
                    className="text-accent hover:underline"
                  >
                    {label}
                  </a>
                ) : (
                  label
                )}
              </bdi>
              <StatusBadge status={status} />
              <span className="text-muted ml-auto shrink-0 text-xs tabular-nums">
                {there ? formatBytes(size) : type === 'symlink' && 'link'}
              </span>
            </li>
          );
        })}
      </ul>
      {changes.length > SHOWN.files && <Footnote>And {plural(changes.length - SHOWN.files, 'more change')}.</Footnote>}
      {leftOut.length > 0 && (
        <Footnote>
          Not kept:{' '}
          {leftOut
            .slice(0, 10)
            .map(({ path, why }) => `${excerpt(path, 200)} (${LEFT_OUT[why]})`)
            .join(', ')}
          {leftOut.length > 10 && ` and ${leftOut.length - 10} more`}.
        </Footnote>
      )}
    </Card>
  );
}

function DatabaseCard({ id, artifact }: Shown): ReactNode {
  const all = (artifact.text ?? '').trimEnd().split('\n');
  const lines = all.slice(0, SHOWN.perFile).map((line): PatchLine => {
    const kind = line.startsWith('+ ') ? 'added' : line.startsWith('- ') ? 'removed' : 'same';
    return { kind, text: kind === 'same' ? line : line.slice(2) };
  });
  return (
    <Card>
      <CardHeader title="Database changes" actions={<DownloadButton id={id} artifact={artifact} />} />
      <div className="py-2">
        <DiffLines lines={lines} />
      </div>
      {(artifact.truncated || all.length > lines.length) && <Footnote>The download has the rest.</Footnote>}
    </Card>
  );
}

function Others({ id, artifacts }: { id: string; artifacts: ArtifactPreview[] }): ReactNode {
  return (
    <details>
      <Summary>{plural(artifacts.length, 'file')} kept for grading</Summary>
      <Card className="mt-2 divide-y">
        {artifacts.map((artifact) => (
          <div key={artifact.name} className="space-y-1 px-4 py-2">
            <div className="flex items-center justify-between gap-2">
              <bdi className="min-w-0 font-mono text-xs font-medium wrap-anywhere">{artifact.name}</bdi>
              <DownloadButton id={id} artifact={artifact} />
            </div>
            {artifact.text && <FoldedText text={`${artifact.text}${artifact.truncated ? '…' : ''}`} mono />}
          </div>
        ))}
      </Card>
    </details>
  );
}

export function Left({ id, artifacts }: { id: string; artifacts: ArtifactPreview[] }): ReactNode {
  const read = (name: string): ArtifactPreview | undefined =>
    artifacts.find((each) => each.name === name && each.text !== null);
  const [patch, database, listing] = [read(LEFT.patch), read(DATABASE_CHANGES), read(LEFT.changes)];
  const listed =
    listing?.text && !listing.truncated ? changesSchema.safeParse(JSON.parse(listing.text)).data : undefined;
  const archive = listed && artifacts.find(({ name }) => name === LEFT.files);
  const others = artifacts.filter((each) => ![patch, database, archive, listed && listing].includes(each));
  return (
    <>
      {patch && <PatchCard id={id} artifact={patch} />}
      {listed && <FilesCard id={id} listed={listed} archive={archive} />}
      {database && <DatabaseCard id={id} artifact={database} />}
      {others.length > 0 && <Others id={id} artifacts={others} />}
    </>
  );
}
