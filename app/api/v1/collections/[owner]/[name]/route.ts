import { deleteCollection, getCollection, updateCollection } from '@/lib/core/api/collections';
import { route } from '@/lib/http/route';
import { changeCollection, readCollection, removeCollection } from '@/lib/services/collections/collections';

export const GET = route(getCollection, ({ caller, params }) => readCollection(caller, params));
export const PATCH = route(updateCollection, ({ caller, params, body }) => changeCollection(caller, params, body));
export const DELETE = route(deleteCollection, ({ caller, params }) => removeCollection(caller, params));
