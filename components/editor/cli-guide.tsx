import type { ReactNode } from 'react';
import { EXAMPLE_FILES, EXAMPLE_NAME } from '../environment/example';
import { Code } from '../ui/code';
import { Command } from '../ui/copy';
import { Link } from '../ui/link';
import { Section } from '../ui/page';
import { operationUrl } from '@/lib/core/api/operation';
import * as api from '@/lib/core/api/registry';

function Step({ number, title, children }: { number: number; title: string; children: ReactNode }): ReactNode {
  return (
    <li className="ml-3 space-y-2.5 border-l pb-8 pl-7 last:border-transparent last:pb-0 [&>p]:text-muted [&>p_code]:text-fg [&>p_code]:text-xs">
      <h3 className="relative text-base font-semibold">
        <span
          aria-hidden
          className="bg-surface border-line-strong text-muted absolute -left-[40.5px] flex size-6 items-center justify-center rounded-full border text-xs"
        >
          {number}
        </span>
        {title}
      </h3>
      {children}
    </li>
  );
}

export function CliGuide({ url, user }: { url: string; user: string }): ReactNode {
  const ref = `${user}/${EXAMPLE_NAME}`;
  return (
    <>
      <ol>
        <Step number={1} title="Get the command line tool">
          <p>
            In a clone of Envhub, this puts <code>envhub</code> on your path. It needs Node.js 20.19 or later.
          </p>
          <Command>npm install && npm link</Command>
        </Step>
        <Step number={2} title="Log in to this hub">
          <p>
            It asks for an{' '}
            <Link href="/settings/tokens" className="link">
              API token
            </Link>
            , which needs the <code>publish</code> scope. In CI, set <code>ENVHUB_URL</code> and{' '}
            <code>ENVHUB_TOKEN</code> instead.
          </p>
          <Command>{`envhub login ${url}`}</Command>
        </Step>
        <Step number={3} title="Write the environment">
          <p>Start from a template, then put in your own tasks, as JSONL, JSON or CSV. Two files are enough.</p>
          <Command>{`envhub init ${EXAMPLE_NAME}`}</Command>
          {Object.entries(EXAMPLE_FILES).map(([path, text]) => (
            <figure key={path} className="min-w-0">
              <figcaption className="bg-surface rounded-t-md border border-b-0 px-3 py-1.5 font-mono text-xs">
                {path}
              </figcaption>
              <Code language={path.split('.').at(-1)} className="rounded-t-none">
                {text}
              </Code>
            </figure>
          ))}
          <p>
            The{' '}
            <Link href="/docs/environments" className="link">
              docs
            </Link>{' '}
            cover the other scorers, scoring scripts, tools and hidden splits.
          </p>
        </Step>
        <Step number={4} title="Check it">
          <p>This needs no hub. It names the file, the line and the fix of each fault.</p>
          <Command>{`envhub validate ${EXAMPLE_NAME}`}</Command>
        </Step>
        <Step number={5} title="Push it">
          <p>
            It appears as <code>{ref}</code>, public unless you add <code>--private</code>. To change it later, raise{' '}
            <code>version</code> in the manifest and push again.
          </p>
          <Command>{`envhub push ${EXAMPLE_NAME}`}</Command>
        </Step>
      </ol>
      <Section
        title="Without the tool"
        description="The hub also takes a tar archive of the folder. Leave out of it whatever must not be published."
        className="border-t pt-8"
      >
        <Command>
          {[
            `tar -czf - -C ${EXAMPLE_NAME} . | curl --data-binary @- ${url}${operationUrl(api.publishEnvironment)}`,
            '-H "Authorization: Bearer $ENVHUB_TOKEN" -H "Content-Type: application/gzip"',
          ].join(' \\\n  ')}
        </Command>
      </Section>
    </>
  );
}
