import { Cpu } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ProcessTable, QueueTable, StorageFigures, WorkerTable } from '@/components/admin/system-tables';
import { KeepFresh } from '@/components/keep-fresh';
import { EmptyState } from '@/components/ui/empty-state';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Section } from '@/components/ui/page';
import { formatCount, plural } from '@/lib/core/format';
import { adminCaller } from '@/lib/http/session';
import { getSystemStatus } from '@/lib/services/system/status';

export const metadata: Metadata = { title: 'System' };

export default async function SystemPage(): Promise<ReactNode> {
  const status = await getSystemStatus(await adminCaller('/admin/system'));
  const { warnings, workers, processes, queue, queues, runs, storage } = status;
  const aboutQueues = (
    <>
      On {queue === 'redis' ? 'Redis' : 'PostgreSQL'}, with{' '}
      <Link href="/runs?status=running" className="link">
        {plural(runs.running, 'run')} under way
      </Link>{' '}
      and{' '}
      <Link href="/runs?status=paused" className="link">
        {formatCount(runs.paused)} paused
      </Link>
      . Deferred work waits for its run&apos;s concurrency, or for a retry.
    </>
  );
  const aboutStorage = (
    <>
      Files are kept in <code className="text-xs wrap-anywhere">{storage.place}</code>.
    </>
  );
  const aboutProcesses = (
    <>
      Prometheus can scrape all of this, and more, from <code className="text-xs">/metrics</code>.{' '}
      <Link href="/docs/monitoring" className="link">
        Logs and metrics
      </Link>
    </>
  );
  return (
    <>
      <KeepFresh />
      {warnings.length > 0 && <Notice tone="warning">{warnings.join('\n')}</Notice>}
      <Section title="Workers" description="They run rollouts, audits and builds, and send webhooks.">
        {workers.length > 0 ? (
          <WorkerTable workers={workers} />
        ) : (
          <EmptyState icon={<Cpu />} title="No worker is running">
            Start one with <code>envhub start --only worker</code>.
          </EmptyState>
        )}
      </Section>
      <Section title="Queues" description={aboutQueues}>
        <QueueTable queues={queues} />
      </Section>
      <Section title="Storage" description={aboutStorage}>
        <StorageFigures storage={storage} />
      </Section>
      <Section title="Processes" description={aboutProcesses}>
        <ProcessTable processes={processes} />
      </Section>
    </>
  );
}
