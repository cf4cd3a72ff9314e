'use client';

import { Globe, Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import * as api from '@/lib/core/api/registry';
import { type Environment } from '@/lib/core/api/registry';
import { callApi } from '../api';
import { Button } from '../ui/button';
import { ConfirmDialog } from '../ui/dialog';

const EFFECTS = {
  private:
    "Only its owner, or the members of its team, and this hub's admins will see it, and every run on it. Copies already pulled stay as they are.",
  public:
    'Anyone who reaches this hub will be able to read and pull every version, except for hidden splits and withheld files.',
};

export function VisibilityButton({
  owner,
  name,
  visibility,
}: Pick<Environment, 'owner' | 'name' | 'visibility'>): ReactNode {
  const next = visibility === 'public' ? 'private' : 'public';
  return (
    <ConfirmDialog
      trigger={
        <Button>
          {next === 'private' ? <Lock /> : <Globe />} Make {next}
        </Button>
      }
      title={`Make ${owner}/${name} ${next}?`}
      description={EFFECTS[next]}
      confirmLabel={`Make ${next}`}
      onConfirm={() => callApi(api.setVisibility, { params: { owner, name }, body: { visibility: next } })}
    />
  );
}
