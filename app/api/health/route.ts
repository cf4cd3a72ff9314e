import { jsonResponse } from '@/lib/http/route';
import { health } from '@/lib/services/health';

export async function GET(): Promise<Response> {
  const state = await health();
  return jsonResponse(state, state.ready ? 200 : 503);
}
