-- AlterTable
ALTER TABLE "Run" ADD COLUMN     "expiredTranscripts" INTEGER NOT NULL DEFAULT 0;

-- AlterTable
ALTER TABLE "Scan" ADD COLUMN     "expired" INTEGER NOT NULL DEFAULT 0;

UPDATE "Run" SET "expiredTranscripts" = expired.count
FROM (SELECT "runId", count(*) FROM "Rollout" WHERE "expiredAt" IS NOT NULL GROUP BY "runId") expired
WHERE id = expired."runId";

-- A setup's "source" is called its "origin".
UPDATE "Subset" SET source = jsonb_set(source, '{source,setup,origin}', source #> '{source,setup,source}') #- '{source,setup,source}'
WHERE source #> '{source,setup,source}' IS NOT NULL;
