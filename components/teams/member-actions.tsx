'use client';

import { Plus } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import * as api from '@/lib/core/api/teams';
import { roleSchema, type Role } from '@/lib/core/caller';
import { InvitationExpiry } from '../account/admin-actions';
import { ShownOnceDialog } from '../account/shown-once';
import { callApi } from '../api';
import { Button } from '../ui/button';
import { Command } from '../ui/copy';
import { ConfirmDialog } from '../ui/dialog';
import { Field } from '../ui/field';
import { Checkbox, Input } from '../ui/input';
import { ROLE_LABELS } from './role-badge';

function RoleChoice({ initial }: { initial: Role }): ReactNode {
  return (
    <fieldset className="space-y-2">
      <legend className="font-medium">Role</legend>
      {roleSchema.options.map((role) => (
        <Checkbox
          key={role}
          type="radio"
          name="role"
          value={role}
          label={ROLE_LABELS[role]}
          hint={api.ROLE_MEANINGS[role]}
          defaultChecked={role === initial}
        />
      ))}
    </fieldset>
  );
}

export function ChangeMemberRole({ team, member }: { team: string; member: api.Member }): ReactNode {
  return (
    <ConfirmDialog
      trigger={
        <Button size="sm" aria-label={`Change role: ${member.name}`}>
          Change role
        </Button>
      }
      title={`Change the role of ${member.name}`}
      description="It takes effect at once."
      confirmLabel="Save role"
      onConfirm={(form) =>
        callApi(api.setMemberRole, {
          params: { team, user: member.name },
          body: { role: roleSchema.parse(form.get('role')) },
        })
      }
    >
      <RoleChoice initial={member.role} />
    </ConfirmDialog>
  );
}

export function RemoveMember({ team, user, self }: { team: string; user: string; self: boolean }): ReactNode {
  const router = useRouter();
  return (
    <ConfirmDialog
      danger
      trigger={
        <Button size="sm" variant="danger" aria-label={self ? undefined : `Remove ${user}`}>
          {self ? 'Leave' : 'Remove'}
        </Button>
      }
      title={self ? `Leave ${team}?` : `Remove ${user} from ${team}?`}
      description={
        self
          ? 'You lose its private environments at once, and need a new invitation to come back.'
          : 'They lose access at once. Team tokens keep working, so revoke any that they have seen.'
      }
      confirmLabel={self ? 'Leave team' : 'Remove member'}
      onConfirm={async () => {
        await callApi(api.removeMember, { params: { team, user } });
        if (self) router.replace('/teams');
      }}
    />
  );
}

export function InviteMember({ team }: { team: string }): ReactNode {
  async function create(form: FormData): Promise<ReactNode> {
    const body = {
      role: roleSchema.parse(form.get('role')),
      note: String(form.get('note')),
      expiresInDays: Number(form.get('days')),
      maxUses: Number(form.get('uses')),
    };
    const { url } = await callApi(api.createTeamInvitation, { params: { team }, body });
    return <Command prompt={false}>{url}</Command>;
  }
  const trigger = (
    <Button variant="primary">
      <Plus /> Invite
    </Button>
  );
  return (
    <ShownOnceDialog trigger={trigger} title={`Invite to ${team}`} submitLabel="Create link" create={create}>
      <RoleChoice initial="reader" />
      <div className="grid gap-4 sm:grid-cols-[minmax(0,1fr)_5rem_8rem]">
        <Field label="For" hint="Optional. Members see it.">
          <Input name="note" maxLength={100} autoComplete="off" />
        </Field>
        <Field label="People">
          <Input name="uses" type="number" min={1} max={1000} defaultValue={1} required />
        </Field>
        <InvitationExpiry />
      </div>
    </ShownOnceDialog>
  );
}
