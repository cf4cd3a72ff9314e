-- AlterTable
ALTER TABLE "Run" ADD COLUMN     "expiredTranscripts" INTEGER NOT NULL DEFAULT 0;

-- AlterTable
ALTER TABLE "Scan" ADD COLUMN     "expired" INTEGER NOT NULL DEFAULT 0;

UPDATE "Run" SET "expiredTranscripts" = expired.count
FROM (SELECT "runId", count(*) FROM "Rollout" WHERE "expiredAt" IS NOT NULL GROUP BY "runId") expired
WHERE id = expired."runId";
