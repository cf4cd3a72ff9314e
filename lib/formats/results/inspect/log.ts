// The two containers of an Inspect log give the same things: a header, then samples one at a time.
import { messageOf } from '@/lib/core/errors';
import { excerpt } from '@/lib/core/text';
import { mayHoldNonFinite, replaceNonFinite } from '../../tables/non-finite';
import type { Place } from '../../tables/row';
import { malformed } from '../result';

export interface Part {
  place: Place;
  value: unknown;
}

export interface Log {
  header: Part;
  samples(): AsyncGenerator<Part>;
}

/** NaN and Infinity are read as null. */
export function parsePart(text: string, place: Place): Part {
  try {
    const strict = mayHoldNonFinite(text) ? replaceNonFinite(text, () => 'null') : text;
    return { place, value: JSON.parse(strict) };
  } catch (error) {
    const message = `This is not valid JSON (${excerpt(messageOf(error).replace(/\s+/g, ' '), 120)}).`;
    throw malformed({ ...place, message, fix: 'Import the file as Inspect wrote it.' });
  }
}
