import type { ReactNode } from 'react';
import type { ConnectionTest } from '@/lib/core/api/models';
import { formatCount } from '@/lib/core/format';
import { Notice } from '../ui/notice';

export function TestResult({ result }: { result: ConnectionTest }): ReactNode {
  if (!result.ok) {
    return (
      <Notice tone="fail" title="The test failed">
        {result.message}
      </Notice>
    );
  }
  return (
    <Notice tone="pass" title={`Connected in ${formatCount(result.ms)} ms`}>
      {result.reply ? (
        <>
          The model replied “<bdi>{result.reply}</bdi>”
        </>
      ) : (
        'The model answered, with no text.'
      )}
      {!result.usage && '\nIt reports no token counts, so the cost of its runs will be unknown.'}
    </Notice>
  );
}
