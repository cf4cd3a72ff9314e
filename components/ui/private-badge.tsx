import { Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from './badge';

export function PrivateBadge(): ReactNode {
  return (
    <Badge tone="outline">
      <Lock /> Private
    </Badge>
  );
}
