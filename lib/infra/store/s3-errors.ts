// What a bucket's error means: the cause and the fix for the operator, and whether waiting can mend it.
import { S3ServiceException } from '@aws-sdk/client-s3';
import { messageOf, type StoreRefusal } from '@/lib/core/errors';

/** Amazon has no quotas. Other servers answer with 400, 403 or 507, under names of their own. */
const FULL = /Quota|StorageFull|InsufficientStorage/;
const WRONG_REGION = ['AuthorizationHeaderMalformed', 'IllegalLocationConstraintException', 'PermanentRedirect'];
const DENIALS = new Map([
  ['NoSuchBucket', 'does not exist. Create it, or correct ENVHUB_S3_BUCKET.'],
  ['InvalidAccessKeyId', 'does not know the access key. Correct ENVHUB_S3_ACCESS_KEY.'],
  ['SignatureDoesNotMatch', 'refused the signature. Correct ENVHUB_S3_SECRET_KEY.'],
  ['RequestTimeTooSkewed', "refused this machine's time. Set its clock."],
  ['InvalidObjectState', 'has archived a file. Restore it, and let no lifecycle rule archive any.'],
]);
/** The same request would get the same answer. */
const LASTING = [
  'EntityTooLarge',
  'InvalidArgument',
  'InvalidRequest',
  'InvalidToken',
  'KeyTooLongError',
  'NotImplemented',
];

interface Diagnosis {
  /** Follows the bucket's name. */
  text: string;
  refusal?: StoreRefusal;
}

/** A reply of 200 that lacks what S3's has. */
export class NotS3Reply extends Error {
  readonly $metadata = { httpStatusCode: 200 };
}

export function statusOf(error: unknown): number | undefined {
  return (error as Partial<S3ServiceException> | undefined)?.$metadata?.httpStatusCode;
}

export function diagnosis(error: unknown): Diagnosis {
  const name = error instanceof Error ? error.name : '';
  const status = statusOf(error);
  const said = `${name}: ${messageOf(error).split('\n', 1).join('')}`;
  const denied = (text: string): Diagnosis => ({ text, refusal: 'denied' });
  const denial = DENIALS.get(name);
  if (denial) return denied(denial);
  if (status === 507 || FULL.test(name))
    return { text: `is full (${said}). Make room, or raise its quota.`, refusal: 'full' };
  if (name === 'CredentialsProviderError')
    return { text: `needs credentials, and this machine has none (${messageOf(error)}).` };
  if (status === undefined)
    return { text: `cannot be reached (${messageOf(error) || name}). Check ENVHUB_S3_ENDPOINT.` };
  if (error instanceof S3ServiceException && (status === 301 || WRONG_REGION.includes(name))) {
    const region = error.$response?.headers['x-amz-bucket-region'];
    return denied(`is in ${region ? `the region ${region}` : 'another region'}. Correct ENVHUB_S3_REGION.`);
  }
  if (status === 302 || status === 307) {
    return {
      text: 'redirected the request, as a new bucket does for a while. Check ENVHUB_S3_REGION and ENVHUB_S3_ENDPOINT.',
    };
  }
  if (status === 401 || status === 403) {
    return denied(`refused access (${said}). Check the keys, and that they may list, read, write and delete in it.`);
  }
  if (status < 500 && !(error instanceof S3ServiceException)) {
    return { text: `answered ${status}, and not as S3 does. Check ENVHUB_S3_ENDPOINT.` };
  }
  return { text: `answered ${status} (${said}).`, ...(LASTING.includes(name) && { refusal: 'denied' }) };
}
