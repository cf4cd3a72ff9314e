'use client';

import { Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import * as api from '@/lib/core/api/accounts';
import { revokeTeamInvitation } from '@/lib/core/api/teams';
import { callApi } from '../api';
import { Button } from '../ui/button';
import { Command } from '../ui/copy';
import { ConfirmDialog } from '../ui/dialog';
import { Field } from '../ui/field';
import { Checkbox, Input, Select } from '../ui/input';
import { Notice } from '../ui/notice';
import { useAction } from '../use-action';
import { ShownOnceDialog } from './shown-once';

export function ChangeRole({ name, admin }: { name: string; admin: boolean }): ReactNode {
  const label = admin ? 'Remove admin' : 'Make admin';
  return (
    <ConfirmDialog
      trigger={
        <Button size="sm" aria-label={`${label}: ${name}`}>
          {label}
        </Button>
      }
      title={admin ? `Remove ${name} as an admin?` : `Make ${name} an admin?`}
      description={
        admin
          ? 'They keep their account, environments and runs.'
          : "An admin sees and can change everyone's environments and runs, private ones and hidden splits included."
      }
      confirmLabel={label}
      danger={admin}
      onConfirm={() => callApi(api.updateUser, { params: { name }, body: { admin: !admin } })}
    />
  );
}

const MODES: { mode: api.SignupMode; label: string; hint: string }[] = [
  { mode: 'open', label: 'Open', hint: 'Anyone who can reach the hub can sign up.' },
  { mode: 'invitation', label: 'By invitation', hint: 'Each newcomer needs a link from an admin.' },
  { mode: 'closed', label: 'Closed', hint: 'Nobody can sign up, even with an invitation.' },
];

export function SignupModeForm({ policy }: { policy: api.SignupPolicy }): ReactNode {
  const [chosen, choose] = useState(policy.mode);
  const save = useAction(() => callApi(api.setSignupPolicy, { body: { mode: chosen } }));
  const fixed = policy.setBy === 'ENVHUB_SIGNUP';
  return (
    <form
      className="space-y-4"
      onSubmit={(event) => {
        event.preventDefault();
        void save.run();
      }}
    >
      <fieldset disabled={fixed} className="grid gap-3 lg:grid-cols-3">
        <legend className="sr-only">Who can sign up</legend>
        {MODES.map(({ mode, label, hint }) => (
          <Checkbox
            key={mode}
            type="radio"
            name="mode"
            label={label}
            hint={hint}
            checked={mode === chosen}
            onChange={() => choose(mode)}
            className="bg-surface has-checked:border-accent rounded-lg border p-3"
          />
        ))}
      </fieldset>
      {save.error && <Notice tone="fail">{save.error}</Notice>}
      {fixed ? (
        <Notice>ENVHUB_SIGNUP fixes this. To choose here, unset it and restart the hub.</Notice>
      ) : (
        <Button type="submit" pending={save.pending} disabled={chosen === policy.mode && policy.setBy === 'admin'}>
          Save
        </Button>
      )}
    </form>
  );
}

export function InvitationExpiry(): ReactNode {
  return (
    <Field label="Expires">
      <Select name="days" defaultValue="7">
        <option value="1">In a day</option>
        <option value="7">In 7 days</option>
        <option value="30">In 30 days</option>
      </Select>
    </Field>
  );
}

export function NewInvitation({ disabled }: { disabled: boolean }): ReactNode {
  async function create(form: FormData): Promise<ReactNode> {
    const body = { note: String(form.get('note')), expiresInDays: Number(form.get('days')) };
    return <Command prompt={false}>{(await callApi(api.createInvitation, { body })).url}</Command>;
  }
  const trigger = (
    <Button variant="primary" disabled={disabled}>
      <Plus /> New invitation
    </Button>
  );
  return (
    <ShownOnceDialog trigger={trigger} title="New invitation" submitLabel="Create link" create={create}>
      <div className="grid gap-4 sm:grid-cols-[minmax(0,1fr)_9rem]">
        <Field label="For" hint="Optional. Only admins see it.">
          <Input name="note" maxLength={100} autoComplete="off" />
        </Field>
        <InvitationExpiry />
      </div>
    </ShownOnceDialog>
  );
}

export function RevokeInvitation({ id, team }: { id: string; team?: string }): ReactNode {
  return (
    <ConfirmDialog
      trigger={
        <Button size="sm" variant="danger">
          Revoke
        </Button>
      }
      title="Revoke this invitation?"
      description="Its link stops working at once."
      confirmLabel="Revoke invitation"
      danger
      onConfirm={() =>
        team
          ? callApi(revokeTeamInvitation, { params: { team, id } })
          : callApi(api.revokeInvitation, { params: { id } })
      }
    />
  );
}
