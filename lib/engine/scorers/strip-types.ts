// Apart, so that the compiler loads only when needed. In the worker's bundle, import() of a CommonJS package itself
// gives no named exports.
import { transform } from 'sucrase';

export function withoutTypes(source: string): string {
  return transform(source, { transforms: ['typescript'], disableESTransforms: true }).code;
}
