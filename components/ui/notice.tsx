import { CircleCheck, CircleX, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { cn } from './cn';

const TONES = {
  info: { Icon: Info, classes: 'bg-subtle [&>svg]:text-muted' },
  pass: { Icon: CircleCheck, classes: 'border-pass/25 bg-pass-soft [&>svg]:text-pass' },
  warning: { Icon: TriangleAlert, classes: 'border-error/25 bg-error-soft [&>svg]:text-error' },
  fail: { Icon: CircleX, classes: 'border-fail/25 bg-fail-soft [&>svg]:text-fail' },
};

interface NoticeProps {
  /** A `fail` notice is an alert, read out at once. */
  tone?: keyof typeof TONES;
  title?: ReactNode;
  action?: ReactNode;
  className?: string;
  children?: ReactNode;
}

export function Notice({ tone = 'info', title, action, className, children }: NoticeProps): ReactNode {
  const { Icon, classes } = TONES[tone];
  return (
    <div
      role={tone === 'fail' ? 'alert' : 'status'}
      className={cn('flex flex-wrap items-start gap-x-2.5 gap-y-2 rounded-lg border px-3.5 py-2.5', classes, className)}
    >
      <Icon className="mt-0.5" />
      <div className="min-w-0 flex-1 basis-[min(16rem,100%-2rem)] wrap-anywhere whitespace-pre-line">
        {title && <p className="font-medium">{title}</p>}
        {children}
      </div>
      {action && <div className="flex flex-wrap items-center gap-2 self-center max-sm:ml-6.5 sm:-my-1">{action}</div>}
    </div>
  );
}
