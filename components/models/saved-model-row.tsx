'use client';

import { KeyRound } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import * as api from '@/lib/core/api/models';
import { formatPrice, formatRateLimit } from '@/lib/core/model-text';
import { callApi } from '../api';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { ConfirmDialog } from '../ui/dialog';
import { Notice } from '../ui/notice';
import { OriginBadge } from '../ui/origin-badge';
import { useAction } from '../use-action';
import { ModelDialog } from './model-dialog';
import { TestResult } from './test-result';

export function SavedModelRow({ model }: { model: api.SavedModel }): ReactNode {
  const params = { id: model.id };
  const [result, setResult] = useState<api.ConnectionTest | null>(null);
  const test = useAction(
    async () => {
      setResult(null);
      setResult(await callApi(api.testModel, { params, body: {} }));
    },
    { refresh: false },
  );

  return (
    <li className="space-y-3 px-4 py-3">
      <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2">
        <div className="min-w-0 flex-1 basis-72 space-y-1 wrap-anywhere">
          <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
            <bdi className="font-medium">{model.label}</bdi>
            {model.verified && <OriginBadge origin="verified" />}
            {model.hasKey && (
              <Badge>
                <KeyRound /> Key saved
              </Badge>
            )}
          </div>
          <p className="text-muted text-xs">
            {model.model !== model.label && (
              <>
                <bdi className="font-mono">{model.model}</bdi> at{' '}
              </>
            )}
            <span className="font-mono">{model.baseUrl}</span>
            {' · '}
            {model.price ? `${formatPrice(model.price)}, per million tokens` : 'No price, so its cost is unknown'}
            {model.rateLimit && ` · At most ${formatRateLimit(model.rateLimit)}`}
          </p>
        </div>
        <div className="flex gap-2">
          <Button size="sm" pending={test.pending} onClick={() => test.run()}>
            Test
          </Button>
          <ModelDialog
            saved={model}
            trigger={<Button size="sm">Edit</Button>}
            onSaved={() => {
              setResult(null);
              test.reset();
            }}
          />
          <ConfirmDialog
            danger
            trigger={
              <Button size="sm" variant="danger">
                Delete
              </Button>
            }
            title={`Delete ${model.label}?`}
            description="Its key is deleted too. Results stay, and unfinished runs that use it pause."
            confirmLabel="Delete model"
            onConfirm={() => callApi(api.deleteModel, { params })}
          />
        </div>
      </div>
      {test.error && <Notice tone="fail">{test.error}</Notice>}
      {result && <TestResult result={result} />}
    </li>
  );
}
