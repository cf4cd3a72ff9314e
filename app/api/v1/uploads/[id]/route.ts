import * as api from '@/lib/core/api/uploads';
import { route } from '@/lib/http/route';
import { deleteUpload } from '@/lib/services/uploads/delete';

export const DELETE = route(api.deleteUpload, ({ caller, params }) => deleteUpload(caller, params.id));
