'use client';

import type { ReactNode } from 'react';
import * as api from '@/lib/core/api/images';
import { isUnderWay } from '@/lib/core/under-way';
import { callApi } from '../api';
import { Button } from '../ui/button';
import { ConfirmDialog } from '../ui/dialog';
import { useAction } from '../use-action';

interface BuildButtonProps {
  owner: string;
  name: string;
  version: string;
  task: string | null;
  status: api.ImageStatus['status'];
}

export function BuildButton({ owner, name, version, task, status }: BuildButtonProps): ReactNode {
  const target = { params: { owner, name }, query: { version, task: task ?? undefined } };
  const build = useAction(() => callApi(api.buildImage, { ...target, body: {} }));
  if (isUnderWay({ status })) {
    return (
      <ConfirmDialog
        key="cancel"
        trigger={<Button>Cancel build</Button>}
        title="Cancel this build?"
        description="Rollouts that wait for it end as errors, which can be retried once the image is built."
        confirmLabel="Cancel build"
        danger
        onConfirm={() => callApi(api.cancelImageBuild, target)}
      />
    );
  }
  if (status === 'ready') {
    return (
      <ConfirmDialog
        key="rebuild"
        trigger={<Button>Rebuild</Button>}
        title="Build this image again?"
        description="The base image and packages without a pinned version may have changed, and scores with them. Every version of yours that declares the same image gets the new one, even in the middle of a run."
        confirmLabel="Rebuild"
        onConfirm={() => callApi(api.buildImage, { ...target, body: { rebuild: true } })}
      />
    );
  }
  return (
    <div className="flex flex-col items-end gap-1">
      <Button variant="primary" disabled={build.pending} onClick={() => void build.run()}>
        {status === 'failed' ? 'Build again' : 'Build now'}
      </Button>
      {build.error && (
        <p role="alert" className="text-fail max-w-md text-xs">
          {build.error}
        </p>
      )}
    </div>
  );
}
