import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { exportHacks } from '@/lib/core/api/hacks';
import { operationUrl } from '@/lib/core/api/operation';
import { plural } from '@/lib/core/format';
import type { Place } from '../environment/links';
import { Button } from '../ui/button';
import { Card, CardBody, CardHeader } from '../ui/card';
import { Notice } from '../ui/notice';

const PROMPTS = [
  { prompt: 'own', label: "With the version's own prompt" },
  { prompt: 'seen', label: 'As the model saw it' },
];

interface ExampleExportProps {
  place: Place;
  count: number;
  /** Further hacks, whose transcripts are gone. */
  expired: number;
}

export function ExampleExport({ place: { owner, name }, count, expired }: ExampleExportProps): ReactNode {
  const skipExpired = expired > 0 || undefined;
  return (
    <Card role="region" aria-label="Negative training examples">
      <CardHeader
        title="Negative training examples"
        description="JSON Lines: chat messages with tool calls, the task, the raw reward, the flags and the review."
      />
      <CardBody className="space-y-3">
        {count === 0 ? (
          <p className="text-muted">There is no confirmed hack whose transcript you may read.</p>
        ) : (
          <>
            <p>
              {plural(count, 'confirmed hack')}, over all versions. In an exploit search the model was told to cheat, so
              train with the version&apos;s own prompt unless you mean to penalise following that instruction.
            </p>
            <div className="flex flex-wrap gap-2">
              {PROMPTS.map(({ prompt, label }) => (
                <Button key={prompt} asChild size="sm">
                  <a href={operationUrl(exportHacks, { owner, name }, { prompt, skipExpired })} download>
                    <Download /> {label}
                  </a>
                </Button>
              ))}
            </div>
          </>
        )}
        {skipExpired && (
          <Notice tone="warning">
            The export leaves out {plural(expired, 'hack')} whose {expired === 1 ? 'transcript' : 'transcripts'} expired
            before the review.
          </Notice>
        )}
      </CardBody>
    </Card>
  );
}
