import { bodyBytes, type Bytes } from '@/lib/formats/bytes';

/** A request's raw body, and the size that its sender declares: 0 when it declares none. */
export function uploadOf(request: Request): { bytes: Bytes; size: number } {
  return { bytes: bodyBytes(request), size: Number(request.headers.get('content-length')) };
}
