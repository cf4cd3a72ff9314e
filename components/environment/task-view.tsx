import { EyeOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { operationUrl } from '@/lib/core/api/operation';
import { readFile } from '@/lib/core/api/registry';
import { formatCount } from '@/lib/core/format';
import { jsonText } from '@/lib/core/json';
import type { Harness } from '@/lib/core/manifest';
import { dataUrl, type PromptPicture } from '@/lib/core/picture';
import type { Prompt, Task } from '@/lib/core/task';
import { excerpt } from '@/lib/core/text';
import { Pictured } from '../transcript/pictures';
import { cn } from '../ui/cn';
import { holdsCode } from '../ui/holds-code';
import type { Place } from './links';

const ROLES = { system: 'System', user: 'User', assistant: 'Assistant' };

/** Leaves room for prompts that their authors wrapped at 120 columns. */
const SHORT_LABELS = 'sm:*:grid-cols-[3.5rem_minmax(0,1fr)]';

interface PartProps {
  label: ReactNode;
  text: string;
  limit: number;
  className?: string;
  images?: PromptPicture[] | undefined;
  place?: Place | undefined;
}

function promptPictureUrl(picture: PromptPicture, place?: Place): string | undefined {
  if ('data' in picture) return dataUrl(picture, picture.data);
  return (
    place &&
    operationUrl(readFile, { owner: place.owner, name: place.name }, { version: place.version, path: picture.file })
  );
}

/** One labelled text of a task, cut at `limit` characters with a note that says so. */
export function TaskPart({ label, text, limit, className, images, place }: PartProps): ReactNode {
  return (
    <div className={cn('grid gap-x-4 gap-y-1 px-4 py-3 sm:grid-cols-[6.5rem_minmax(0,1fr)]', className)}>
      <dt className="text-muted font-sans text-xs/6 font-medium wrap-anywhere">{label}</dt>
      <dd className="min-w-0">
        <Pictured
          message={{ content: excerpt(text, limit), images }}
          urlOf={(picture) => promptPictureUrl(picture, place)}
          text={(piece) => (
            <div className={cn('user-text', holdsCode(text) && 'font-mono text-[13px]', 'leading-6')}>{piece}</div>
          )}
        />
        {text.length > limit && (
          <p className="text-muted mt-1 font-sans text-xs">
            The first {formatCount(limit)} of {formatCount(text.length)} characters.
          </p>
        )}
      </dd>
    </div>
  );
}

/** Prompts stay plain text: rendering their Markdown would show something that the model is not sent. */
export function TaskView({
  task,
  harness,
  limit,
  place,
}: {
  task: Task;
  harness: Harness;
  limit: number;
  place?: Place;
}): ReactNode {
  const messages: Exclude<Prompt, string> = [
    ...(harness.system ? [{ role: 'system' as const, content: harness.system }] : []),
    ...(typeof task.prompt === 'string' ? [{ role: 'user' as const, content: task.prompt }] : task.prompt),
  ];
  const tools = [...new Set(harness.tools.map(({ type }) => type))].join(', ');
  return (
    <>
      <dl className={cn('divide-y', SHORT_LABELS)}>
        {task.prompt.length === 0 ? (
          // Imported results may name a task and say no more of it.
          <TaskPart label="Id" text={task.id} limit={limit} />
        ) : (
          messages.map(({ role, content, images }, index) => (
            <TaskPart key={index} label={ROLES[role]} text={content} limit={limit} images={images} place={place} />
          ))
        )}
        {tools && <TaskPart label="Harness" text={tools} limit={limit} className="font-mono text-[13px]" />}
      </dl>
      {task.answer !== null && (
        <div className="bg-subtle border-t">
          <p className="text-muted flex items-center gap-1.5 px-4 pt-3 text-xs">
            <EyeOff className="size-3.5" /> The model does not see this
          </p>
          <dl className={SHORT_LABELS}>
            <TaskPart
              label="Answer"
              text={jsonText(task.answer)}
              limit={limit}
              className="pt-1 font-mono text-[13px]"
            />
          </dl>
        </div>
      )}
    </>
  );
}
