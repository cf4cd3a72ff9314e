import { EyeOff, File, Folder, FolderOpen } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { ListedFile } from '@/lib/core/api/registry';
import { fileHref, type Place } from './links';

/** Past this many files, only the folders that lead to the open file are unfolded. */
const UNFOLD_ALL = 60;

const ROW =
  'text-muted hover:bg-subtle hover:text-fg aria-[current]:bg-hover aria-[current]:text-fg flex items-center gap-2 rounded-md px-2 py-1 -outline-offset-2 aria-[current]:font-medium';

interface FileTreeProps {
  place: Place;
  files: ListedFile[];
  current: string;
}

function Level({ prefix, unfoldAll, ...tree }: FileTreeProps & { prefix: string; unfoldAll: boolean }): ReactNode {
  const { place, files, current } = tree;
  const below = ({ path }: ListedFile): string[] => path.slice(prefix.length).split('/');
  const folders = new Set(files.flatMap((file) => below(file).slice(0, -1).slice(0, 1)));
  return (
    <ul className={prefix ? 'ml-[15px] border-l pl-1.5' : undefined}>
      {[...folders].map((folder) => {
        const inside = `${prefix}${folder}/`;
        const open = unfoldAll || current.startsWith(inside);
        return (
          <li key={inside}>
            <Link href={fileHref(place, prefix + folder)} prefetch={false} scroll={false} className={ROW}>
              {open ? <FolderOpen /> : <Folder />} <bdi className="truncate">{folder}</bdi>
            </Link>
            {open && (
              <Level
                {...tree}
                files={files.filter(({ path }) => path.startsWith(inside))}
                prefix={inside}
                unfoldAll={unfoldAll}
              />
            )}
          </li>
        );
      })}
      {files
        .filter((file) => below(file).length === 1)
        .map(({ path, hidden }) => (
          <li key={path}>
            <Link
              href={fileHref(place, path)}
              prefetch={false}
              scroll={false}
              aria-current={path === current ? 'page' : undefined}
              className={ROW}
            >
              <File /> <bdi className="truncate">{path.slice(prefix.length)}</bdi>
              {hidden && <EyeOff role="img" aria-label="Hidden" className="ml-auto size-3.5" />}
            </Link>
          </li>
        ))}
    </ul>
  );
}

export function FileTree(props: FileTreeProps): ReactNode {
  return (
    <nav aria-label="Files" className="max-h-64 overflow-y-auto md:max-h-[80vh]">
      <Level {...props} prefix="" unfoldAll={props.files.length <= UNFOLD_ALL} />
    </nav>
  );
}
