// React walks every value that a page hands to a client component, three times. A list as one JSON text costs far less.
import { useMemo } from 'react';

export type Packed<Value> = string & { readonly holds?: Value };

/** For what the REST API could send: no dates, maps or elements. */
export function pack<Value>(value: Value): Packed<Value> {
  return JSON.stringify(value);
}

export function useUnpacked<Value>(packed: Packed<Value>): Value {
  return useMemo(() => JSON.parse(packed) as Value, [packed]);
}
