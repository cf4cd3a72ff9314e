import { LockKeyhole } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Secret } from '@/lib/core/api/teams';
import { Badge } from '../ui/badge';
import { Card } from '../ui/card';
import { EmptyState } from '../ui/empty-state';
import { Link } from '../ui/link';
import { Section } from '../ui/page';
import { Time } from '../ui/time';
import { DeleteSecret, SetSecret } from './secret-actions';

interface SecretsSectionProps {
  owner: string;
  secrets: Secret[];
  /** On an environment's page: its name, and the secrets that its manifest lists. */
  environment?: { name: string; needs: string[] };
}

function Row({ name, badges, note, children }: Record<'name' | 'badges' | 'note' | 'children', ReactNode>): ReactNode {
  return (
    <li className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
      <div className="min-w-0 flex-1 basis-56 space-y-1 wrap-anywhere">
        <div className="flex flex-wrap items-center gap-2">
          <code className="font-medium">{name}</code>
          {badges}
        </div>
        <p className="text-muted text-xs">{note}</p>
      </div>
      <div className="flex gap-2">{children}</div>
    </li>
  );
}

function SecretRow({ secret, owner, secrets, environment }: SecretsSectionProps & { secret: Secret }): ReactNode {
  const { name, updatedAt, updatedBy } = secret;
  const place = { owner, environment: secret.environment ?? undefined, name };
  const inherited = environment && !secret.environment;
  const overridden = inherited && secrets.some((other) => other.name === name && other.environment);
  const badges = (
    <>
      <Badge tone="outline">{secret.environment ? `Only ${secret.environment}` : 'All environments'}</Badge>
      {overridden && <Badge>Overridden</Badge>}
      {environment && !environment.needs.includes(name) && <Badge>Not in the manifest</Badge>}
    </>
  );
  const note = (
    <>
      Set <Time value={updatedAt} /> by <bdi>{updatedBy}</bdi>
    </>
  );
  return (
    <Row name={name} badges={badges} note={note}>
      {inherited ? (
        !overridden && <SetSecret {...place} environment={environment.name} verb="Override" />
      ) : (
        <>
          <SetSecret {...place} verb="Replace" />
          <DeleteSecret {...place} />
        </>
      )}
    </Row>
  );
}

export function SecretsSection(props: SecretsSectionProps): ReactNode {
  const { owner, secrets, environment } = props;
  const missing = environment?.needs.filter((name) => !secrets.some((secret) => secret.name === name)) ?? [];
  const description = (
    <>
      Tools and scoring scripts get them as variables, in anyone&apos;s run. The agent&apos;s shell never does.{' '}
      <Link href="/docs/teams#secrets" className="link">
        How secrets work
      </Link>
    </>
  );
  return (
    <Section
      title="Secrets"
      description={description}
      actions={<SetSecret owner={owner} environment={environment?.name} />}
    >
      {secrets.length + missing.length === 0 ? (
        <EmptyState icon={<LockKeyhole />} title="No secrets yet">
          Add one here, and list its name under <code>secrets</code> in <code>envhub.yaml</code>.
        </EmptyState>
      ) : (
        <Card>
          <ul aria-label="Secrets" className="divide-y">
            {missing.map((name) => (
              <Row
                key={name}
                name={name}
                badges={<Badge tone="fail">Missing</Badge>}
                note="No run can start without it."
              >
                <SetSecret owner={owner} environment={environment?.name} name={name} verb="Set" />
              </Row>
            ))}
            {secrets.map((secret) => (
              <SecretRow key={`${secret.environment}/${secret.name}`} secret={secret} {...props} />
            ))}
          </ul>
        </Card>
      )}
    </Section>
  );
}
