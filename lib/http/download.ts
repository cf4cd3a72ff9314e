import type { Readable } from 'node:stream';
import type { Download } from '@/lib/services/registry/files';

/** Publishers' bytes come from the hub's own origin, so a browser must save them and never render or run them. */
export function downloadResponse(
  { name, size, content }: Download,
  contentType = 'application/octet-stream',
): Response {
  const encoded = encodeURIComponent(name).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  const headers = {
    'content-type': contentType,
    'content-disposition': `attachment; filename="${name.replace(/[^\w.-]/g, '_')}"; filename*=UTF-8''${encoded}`,
    'content-security-policy': "default-src 'none'; sandbox",
    'x-content-type-options': 'nosniff',
    'cache-control': 'private, no-store',
    ...(size !== null && { 'content-length': String(size) }),
  };
  return new Response(pulledStream(content), { headers });
}

function pulledStream(content: Readable): ReadableStream<Uint8Array> {
  const chunks: AsyncIterator<Uint8Array, undefined> = content[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller) {
      const next = await chunks.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    cancel: () => void content.destroy(),
  });
}
