'use client';

import { Pencil, Plus, Trash2 } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { createCollection, deleteCollection, updateCollection, type Collection } from '@/lib/core/api/collections';
import { plural } from '@/lib/core/format';
import type { Visibility } from '@/lib/core/names';
import { callApi } from '../api';
import { textIn } from '../form-values';
import { OwnerField } from '../teams/owner-field';
import { Button } from '../ui/button';
import { ConfirmDialog } from '../ui/dialog';
import { Field } from '../ui/field';
import { Checkbox, Input } from '../ui/input';
import { EnvironmentListField } from './environment-list-field';

function text(form: FormData, name: string): string {
  return textIn(form, name) ?? '';
}

function readFields(form: FormData): { description: string; visibility: Visibility; environments: string[] } {
  return {
    description: text(form, 'description'),
    visibility: form.has('private') ? 'private' : 'public',
    environments: text(form, 'environments').match(/[^\s,]+/g) ?? [],
  };
}

function Fields({ collection }: { collection?: Collection }): ReactNode {
  const withheld = collection?.withheld
    ? ` Changing the list drops ${plural(collection.withheld, 'private environment')} that you cannot see.`
    : '';
  return (
    <>
      <Field label="Description">
        <Input name="description" maxLength={500} defaultValue={collection?.description} />
      </Field>
      <EnvironmentListField
        defaultValue={collection?.environments ?? []}
        hint={`One owner/name a line, in the order of the board's columns.${withheld}`}
      />
      <Checkbox
        name="private"
        label="Private"
        hint="Only its owner can see it: you, or the members of the team."
        defaultChecked={collection?.visibility === 'private'}
      />
    </>
  );
}

export function NewCollection(): ReactNode {
  const router = useRouter();
  return (
    <ConfirmDialog
      title="New collection"
      description="A named set of environments, with one board over them."
      confirmLabel="Create collection"
      trigger={
        <Button variant="primary">
          <Plus /> New collection
        </Button>
      }
      onConfirm={async (form) => {
        const { owner, name } = await callApi(createCollection, {
          body: { name: text(form, 'name'), owner: textIn(form, 'owner'), ...readFields(form) },
        });
        router.push(`/collections/${owner}/${name}`);
      }}
    >
      <Field label="Name" hint="Lowercase letters, digits, dots, hyphens or underscores.">
        <Input name="name" required maxLength={64} autoComplete="off" autoCapitalize="none" />
      </Field>
      <OwnerField />
      <Fields />
    </ConfirmDialog>
  );
}

export function CollectionActions({ collection }: { collection: Collection }): ReactNode {
  const router = useRouter();
  const params = { owner: collection.owner, name: collection.name };
  return (
    <>
      <ConfirmDialog
        title={`Edit ${collection.name}`}
        description="The board follows the latest version of each environment."
        confirmLabel="Save"
        trigger={
          <Button>
            <Pencil /> Edit
          </Button>
        }
        onConfirm={(form) => {
          const { environments, ...rest } = readFields(form);
          // An untouched list is not sent, so that members the editor cannot see stay.
          const changed = environments.join() !== collection.environments.join();
          return callApi(updateCollection, { params, body: { ...rest, ...(changed && { environments }) } });
        }}
      >
        <Fields collection={collection} />
      </ConfirmDialog>
      <ConfirmDialog
        danger
        title={`Delete ${collection.name}?`}
        description="Its environments and their runs stay."
        confirmLabel="Delete collection"
        trigger={
          <Button variant="danger">
            <Trash2 /> Delete
          </Button>
        }
        onConfirm={async () => {
          await callApi(deleteCollection, { params });
          router.push('/collections');
        }}
      />
    </>
  );
}
