import { ROUNDING } from './clusters';

export interface CostPoint {
  score: number;
  /** Null when unknown. */
  cost: number | null;
}

/** The points that no other matches on both score and cost and beats on one. An unknown cost is on no frontier. */
export function costFrontier<Point extends CostPoint>(points: readonly Point[]): Point[] {
  return points.filter(({ score, cost }) => {
    if (cost === null) return false;
    return !points.some((other) => {
      if (other.cost === null) return false;
      const gain = other.score - score;
      const saving = cost - other.cost;
      return gain > -ROUNDING && saving > -ROUNDING && (gain > ROUNDING || saving > ROUNDING);
    });
  });
}
