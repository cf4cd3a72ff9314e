import { Download } from 'lucide-react';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ApiReference } from '@/components/docs/api-reference';
import { readReference } from '@/components/docs/openapi';
import { Button } from '@/components/ui/button';
import { Command } from '@/components/ui/copy';
import { PageHeader } from '@/components/ui/page';
import { API_ROOT } from '@/lib/core/api/operation';
import { openApiDocument } from '@/lib/http/openapi';
import { hubUrl } from '@/lib/http/page';

export const metadata: Metadata = { title: 'API reference · Docs' };

export default async function ApiReferencePage(): Promise<ReactNode> {
  return (
    <>
      <PageHeader
        title="API reference"
        description={
          <>
            Paths are under <code className="text-xs">{API_ROOT}</code>. Send an API token as a bearer token; what is
            public can be read without one. A field marked <code className="text-xs">?</code> may be absent.
          </>
        }
        actions={
          <Button asChild>
            <a href={`${API_ROOT}/openapi.json`}>
              <Download /> openapi.json
            </a>
          </Button>
        }
      />
      <Command>{`curl -H "Authorization: Bearer $ENVHUB_TOKEN" ${await hubUrl()}${API_ROOT}/environments`}</Command>
      <ApiReference {...readReference(openApiDocument(), API_ROOT)} />
    </>
  );
}
