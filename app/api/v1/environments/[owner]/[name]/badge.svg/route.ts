import { getBadge } from '@/lib/core/api/leaderboards';
import { route } from '@/lib/http/route';
import { makeScoreBadge } from '@/lib/services/leaderboards/badge';

export const GET = route(getBadge, async ({ params, query }) => {
  const { svg, found } = await makeScoreBadge({ ...params, version: query.version }, query);
  const headers = {
    'content-type': 'image/svg+xml; charset=utf-8',
    'cache-control': 'public, max-age=60',
    'content-security-policy': "default-src 'none'",
  };
  return new Response(svg, { status: found ? 200 : 404, headers });
});
