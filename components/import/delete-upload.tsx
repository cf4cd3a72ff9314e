'use client';

import { Trash2 } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { deleteUpload } from '@/lib/core/api/uploads';
import { callApi } from '../api';
import { Button } from '../ui/button';
import { ConfirmDialog } from '../ui/dialog';

export function DeleteUpload({ id }: { id: string }): ReactNode {
  const router = useRouter();
  async function remove(): Promise<void> {
    const { environment } = await callApi(deleteUpload, { params: { id } });
    router.replace(environment ? `/${environment}/leaderboard` : '/');
  }
  return (
    <ConfirmDialog
      danger
      title="Delete this upload?"
      description="Its results and transcripts are removed for good. Importing the file again makes a new run."
      confirmLabel="Delete"
      onConfirm={remove}
      trigger={
        <Button variant="danger">
          <Trash2 /> Delete
        </Button>
      }
    />
  );
}
