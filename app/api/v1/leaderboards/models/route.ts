import { listBoardModels } from '@/lib/core/api/leaderboards';
import { route } from '@/lib/http/route';
import { listModelsOnBoards } from '@/lib/services/leaderboards/models';

export const GET = route(listBoardModels, ({ caller, query }) => listModelsOnBoards(caller, query));
