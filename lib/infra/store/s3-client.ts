// The SDK's client, set up for Amazon and for compatible servers alike.
import { createHash } from 'node:crypto';
import { S3Client } from '@aws-sdk/client-s3';
import { z } from 'zod';
import { processVariables, type StoreSettings } from '../config';
import { StoreError } from './store';

const TRIES = 4;
const CONNECT_MS = 5000;
export const SILENCE_MS = 30_000;

const datedSchema = z.object({ headers: z.object({ date: z.string() }) });

export interface BucketClient {
  client: S3Client;
  /** A time of the server's, by this machine's clock. The SDK signs for a server whose clock is any amount off. */
  localTime(time: Date | undefined): Date;
}

function plainClient(settings: StoreSettings): S3Client {
  const { ENVHUB_S3_ENDPOINT: endpoint, ENVHUB_S3_ADDRESSING: addressing } = settings;
  const { ENVHUB_S3_ACCESS_KEY: accessKeyId, ENVHUB_S3_SECRET_KEY: secretAccessKey } = settings;
  // The SDK searches the machine for a role, and asks its metadata service, only where the operator says so.
  if (!(accessKeyId && secretAccessKey) && settings.ENVHUB_S3_CREDENTIALS !== 'machine') {
    throw new StoreError(
      'ENVHUB_S3_BUCKET needs ENVHUB_S3_ACCESS_KEY and ENVHUB_S3_SECRET_KEY, or else ENVHUB_S3_CREDENTIALS=machine.',
    );
  }
  // Its notice is about later versions of the SDK than the one that is bundled.
  processVariables().AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  return new S3Client({
    endpoint,
    ignoreConfiguredEndpointUrls: true,
    region: settings.ENVHUB_S3_REGION,
    credentials: accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey } : undefined,
    forcePathStyle: addressing ? addressing === 'path' : endpoint !== undefined,
    defaultsMode: 'standard',
    // Many servers refuse the checksums that the SDK adds by default. The signature covers each body's SHA-256.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    maxAttempts: TRIES,
    requestHandler: { connectionTimeout: CONNECT_MS, socketTimeout: SILENCE_MS },
  });
}

export function bucketClient(settings: StoreSettings): BucketClient {
  const client = plainClient(settings);
  let aheadMs = 0;
  client.middlewareStack.add(
    (next) => async (args) => {
      // A bucket with Object Lock takes no upload without a checksum, and this is the one that every server knows.
      const body = 'Body' in args.input ? args.input.Body : undefined;
      const md5 = body instanceof Uint8Array && { ContentMD5: createHash('md5').update(body).digest('base64') };
      const result = await next({ ...args, input: { ...args.input, ...md5 } });
      const answeredAt = Date.parse(datedSchema.safeParse(result.response).data?.headers.date ?? '');
      if (answeredAt) aheadMs = Date.now() - answeredAt;
      return result;
    },
    { step: 'initialize' },
  );
  return { client, localTime: (time) => new Date(time ? time.getTime() + aheadMs : Date.now()) };
}
