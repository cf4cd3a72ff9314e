import { Download } from 'lucide-react';
import type { Metadata } from 'next';
import { notFound } from 'next/navigation';
import type { ReactNode } from 'react';
import { FileTree } from '@/components/environment/file-tree';
import { FileView } from '@/components/environment/file-view';
import { formatBytes } from '@/components/environment/labels';
import { Button } from '@/components/ui/button';
import { operationUrl } from '@/lib/core/api/operation';
import * as api from '@/lib/core/api/registry';
import { plural } from '@/lib/core/format';
import { MANIFEST_FILE } from '@/lib/core/manifest';
import { readSegments } from '@/lib/http/page';
import { listFiles, previewFile } from '@/lib/services/registry/files';
import { loadTab, type TabProps } from '../../load';

type Props = TabProps<{ path?: string[] }>;

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: (await params).path?.join('/') ?? 'Files' };
}

export default async function FilesPage(props: Props): Promise<ReactNode> {
  const { caller, ref, place } = await loadTab(props);
  const { owner, name, version } = ref;
  const { files } = await listFiles(caller, ref);
  const wanted = readSegments((await props.params).path) || MANIFEST_FILE;
  // A folder opens at its first file.
  const file = files.find(({ path }) => path === wanted || path.startsWith(`${wanted}/`)) ?? notFound();
  return (
    <div className="grid items-start gap-6 md:grid-cols-[16rem_minmax(0,1fr)]">
      <div className="min-w-0 space-y-2 md:sticky md:top-6">
        <div className="flex items-center justify-between gap-2 border-b pb-2 pl-2">
          <span className="text-muted text-xs">
            {plural(files.length, 'file')} · {formatBytes(files.reduce((sum, { size }) => sum + size, 0))}
          </span>
          <Button asChild size="sm" variant="ghost">
            <a href={operationUrl(api.downloadArchive, { owner, name }, { version })} download>
              <Download /> Archive
            </a>
          </Button>
        </div>
        <FileTree place={place} files={files} current={file.path} />
      </div>
      <FileView
        file={file}
        preview={file.withheld ? null : await previewFile(caller, ref, file.path)}
        downloadUrl={operationUrl(api.readFile, { owner, name }, { version, path: file.path })}
      />
    </div>
  );
}
