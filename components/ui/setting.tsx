import type { ReactNode } from 'react';
import { CardBody } from './card';

interface SettingProps {
  title: string;
  action: ReactNode;
  /** How it stands, or what the action does. */
  children: ReactNode;
}

/** One row of a Card of settings. */
export function Setting({ title, action, children }: SettingProps): ReactNode {
  return (
    <CardBody className="flex flex-wrap items-center gap-x-4 gap-y-2 py-3">
      <div className="min-w-0 flex-1 basis-56 wrap-anywhere">
        <h3 className="font-medium">{title}</h3>
        <p className="text-muted">{children}</p>
      </div>
      {action}
    </CardBody>
  );
}
