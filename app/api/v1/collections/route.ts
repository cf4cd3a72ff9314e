import { createCollection, listCollections } from '@/lib/core/api/collections';
import { route } from '@/lib/http/route';
import { addCollection, readCollections } from '@/lib/services/collections/collections';

export const GET = route(listCollections, ({ caller, query }) => readCollections(caller, query));
export const POST = route(createCollection, ({ caller, body }) => addCollection(caller, body));
