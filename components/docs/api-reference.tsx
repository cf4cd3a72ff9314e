import type { ReactNode } from 'react';
import { Badge, type BadgeTone } from '../ui/badge';
import { Card } from '../ui/card';
import { Section } from '../ui/page';
import { Fold } from './fold';
import { fieldRows, noteOf, typeText, type Content, type Endpoint, type FieldRow, type Reference } from './openapi';

const METHOD_TONES: Record<string, BadgeTone> = { GET: 'neutral', DELETE: 'fail' };

/** Quoted values are lowercase or in quotes, so a bare capitalised word is the name of a schema. */
function Type({ text }: { text: string }): ReactNode {
  return text.split(/("[^"]*"|\b[A-Z]\w*)/).map((part, index) =>
    /^[A-Z]/.test(part) ? (
      <a key={index} href={`#schema-${part}`} className="link">
        {part}
      </a>
    ) : (
      part
    ),
  );
}

function Fields({ rows }: { rows: FieldRow[] }): ReactNode {
  return (
    <dl className="api-fields">
      {rows.map(({ name, type, optional, note }) => (
        <div key={name}>
          <dt>{optional ? `${name}?` : name}</dt>
          <dd>
            <code>
              <Type text={type} />
            </code>
            {note && <p>{note}</p>}
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Part({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div>
      <h3 className="mb-1 text-xs font-semibold">{title}</h3>
      {children}
    </div>
  );
}

function Body({ title, content }: { title: string; content: Content }): ReactNode {
  const schema = content['application/json']?.schema;
  const rows = fieldRows(schema);
  return (
    <Part title={title}>
      {rows.length > 0 ? (
        <Fields rows={rows} />
      ) : (
        <code className="text-muted text-xs">
          {schema ? <Type text={typeText(schema)} /> : Object.keys(content).join(', ')}
        </code>
      )}
    </Part>
  );
}

function Operation({ endpoint }: { endpoint: Endpoint }): ReactNode {
  const { method, path, summary, security, parameters, requestBody, responses } = endpoint;
  const [scope] = security.flatMap((way) => Object.values(way).flat());
  const query = parameters
    .filter((parameter) => parameter.in === 'query')
    .map(({ name, required, description, schema }) => ({
      name,
      type: typeText(schema),
      optional: !required,
      note: noteOf({ description, ...schema }),
    }));
  return (
    <Fold
      summary={
        <>
          <Badge tone={METHOD_TONES[method] ?? 'accent'} className="w-14 justify-center font-mono">
            {method}
          </Badge>
          <span className="flex min-w-0 flex-1 flex-wrap items-baseline justify-between gap-x-4">
            <code className="text-[13px] wrap-anywhere">{path}</code>
            <span className="text-muted text-[13px]">{summary}</span>
          </span>
        </>
      }
    >
      <p className="text-muted text-xs">{scope ? `Needs a token with the ${scope} scope.` : 'Needs no token.'}</p>
      {query.length > 0 && (
        <Part title="Query">
          <Fields rows={query} />
        </Part>
      )}
      {requestBody && <Body title="Body" content={requestBody.content} />}
      {Object.entries(responses)
        .filter(([status]) => status.startsWith('2'))
        .map(([status, { content }]) => (
          <Body key={status} title={`Reply (${status})`} content={content} />
        ))}
    </Fold>
  );
}

export function ApiReference({ groups, schemas }: Reference): ReactNode {
  const sorted = [...groups].sort(([a], [b]) => a.localeCompare(b));
  return (
    <>
      <nav aria-label="Areas" className="flex flex-wrap gap-1.5">
        {[...sorted.map(([group]) => group), 'schemas'].map((id) => (
          <a
            key={id}
            href={`#${encodeURIComponent(id)}`}
            className="bg-surface text-muted hover:text-fg rounded-full border px-3 py-1 text-xs font-medium first-letter:uppercase"
          >
            {id}
          </a>
        ))}
      </nav>
      {sorted.map(([group, endpoints]) => (
        <Section key={group} id={group} title={group}>
          <Card className="divide-y">
            {endpoints.map((endpoint) => (
              <Operation key={`${endpoint.method} ${endpoint.path}`} endpoint={endpoint} />
            ))}
          </Card>
        </Section>
      ))}
      <Section id="schemas" title="Schemas" description="The shapes that several operations share.">
        <Card className="divide-y">
          {Object.keys(schemas)
            .sort()
            .map((name) => (
              <Fold key={name} id={`schema-${name}`} summary={<code className="text-[13px]">{name}</code>}>
                <Body title="Fields" content={{ 'application/json': { schema: schemas[name] } }} />
              </Fold>
            ))}
        </Card>
      </Section>
    </>
  );
}
