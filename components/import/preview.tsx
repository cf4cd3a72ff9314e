import type { ReactNode } from 'react';
import type { ImportedModel, ImportReport } from '@/lib/core/api/uploads';
import { describeProblem } from '@/lib/core/errors';
import { formatCount, formatInterval, formatPercent, formatReward, formatTrials } from '@/lib/core/format';
import { describeFile, describeTarget } from '@/lib/core/import-text';
import { Badge } from '../ui/badge';
import { Card, CardBody, CardHeader } from '../ui/card';
import { Notice } from '../ui/notice';
import { Table, Tbody, Td, Th, Thead, Tr } from '../ui/table';

function ModelRow({ model }: { model: ImportedModel }): ReactNode {
  const { rollouts, claimed, disagrees, meanReward } = model;
  return (
    <Tr>
      <Td>
        <div className="flex min-w-36 flex-wrap items-center gap-1.5">
          <bdi className="font-medium wrap-anywhere">{model.model}</bdi>
          {model.existingRun && <Badge>Already imported</Badge>}
          {claimed !== null && (
            <Badge tone={disagrees ? 'fail' : 'pass'}>
              Claim of {formatReward(claimed)} {disagrees ? 'disagrees' : 'agrees'}
            </Badge>
          )}
        </div>
      </Td>
      <Td numeric className="font-medium">
        {formatPercent(model.passRate)}
      </Td>
      <Td numeric className="text-muted">
        {formatInterval(model.interval)}
      </Td>
      <Td numeric>{meanReward?.toFixed(3) ?? '–'}</Td>
      <Td numeric>{formatCount(model.tasks)}</Td>
      <Td numeric>{formatTrials(model.trials)}</Td>
      <Td numeric>{formatCount(rollouts.errored)}</Td>
    </Tr>
  );
}

export function Preview({ report }: { report: ImportReport }): ReactNode {
  return (
    <Card className="overflow-clip">
      <CardHeader title="Preview" description={describeFile(report)} />
      <CardBody className="space-y-3 border-b">
        <p role="status" className="wrap-anywhere">
          {describeTarget(report)}
        </p>
        <dl className="flex flex-wrap gap-1.5 text-xs">
          {Object.entries(report.columns).map(([field, column]) => (
            <div key={field} className="bg-subtle flex min-w-0 gap-1.5 rounded-md border px-2 py-1">
              <dt className="text-muted">{field}</dt>
              <dd className="font-mono wrap-anywhere">{column}</dd>
            </div>
          ))}
        </dl>
        {report.warnings.map((warning) => (
          <Notice key={warning.message} tone="warning">
            {describeProblem(warning)}
          </Notice>
        ))}
      </CardBody>
      <Table bare label="Scores recomputed from the rows">
        <Thead>
          <Th>Model</Th>
          {['Pass rate', '95% interval', 'Mean reward', 'Tasks', 'Trials', 'Errors'].map((name) => (
            <Th key={name} numeric>
              {name}
            </Th>
          ))}
        </Thead>
        <Tbody>
          {report.models.map((model) => (
            <ModelRow key={model.model} model={model} />
          ))}
        </Tbody>
      </Table>
    </Card>
  );
}
