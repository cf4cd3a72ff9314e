'use client';

import { Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import * as api from '@/lib/core/api/models';
import type { Preset } from '@/lib/core/presets';
import { callApi } from '../api';
import { Button } from '../ui/button';
import { ConfirmDialog } from '../ui/dialog';
import { Field } from '../ui/field';
import { Input } from '../ui/input';
import { useAction } from '../use-action';

/** A suggestion only fills in the field: trusting an endpoint with hidden splits should take a deliberate step. */
export function AddEndpointForm({ suggestions }: { suggestions: Preset[] }): ReactNode {
  const [baseUrl, setBaseUrl] = useState('');
  const add = useAction(() => callApi(api.addEndpoint, { body: { baseUrl } }));
  return (
    <form
      className="space-y-3"
      onSubmit={async (event) => {
        event.preventDefault();
        if (await add.run()) setBaseUrl('');
      }}
    >
      <Field
        label="Base URL"
        hint="It must match a model's base URL exactly."
        error={add.fieldError('baseUrl') ?? add.error}
      >
        <Input
          required
          inputMode="url"
          autoCapitalize="none"
          spellCheck={false}
          placeholder="https://example.com/v1"
          value={baseUrl}
          onChange={(event) => setBaseUrl(event.target.value)}
        />
      </Field>
      <div className="flex flex-wrap items-center gap-2">
        {suggestions.map((preset) => (
          <Button key={preset.id} size="sm" onClick={() => setBaseUrl(preset.baseUrl)}>
            <Plus /> {preset.name}
          </Button>
        ))}
        <Button type="submit" variant="primary" className="ml-auto" pending={add.pending}>
          Verify endpoint
        </Button>
      </div>
    </form>
  );
}

export function RemoveEndpoint({ baseUrl }: { baseUrl: string }): ReactNode {
  return (
    <ConfirmDialog
      danger
      trigger={
        <Button size="sm" variant="danger">
          Remove
        </Button>
      }
      title={`Stop trusting ${baseUrl}?`}
      description="Its runs will be labelled as from a custom endpoint, and only an environment's owner can start runs that send it a hidden split."
      confirmLabel="Remove endpoint"
      onConfirm={() => callApi(api.removeEndpoint, { query: { baseUrl } })}
    />
  );
}
