import { getCollectionBoard } from '@/lib/core/api/collections';
import { route } from '@/lib/http/route';
import { readCollectionBoard } from '@/lib/services/collections/board';

export const GET = route(getCollectionBoard, ({ caller, params }) => readCollectionBoard(caller, params));
