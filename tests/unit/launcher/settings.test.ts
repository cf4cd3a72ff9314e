import { expect, test } from 'vitest';
import { checkSettings } from '@/lib/launcher/settings';

test.each([
  // A URL parser takes these hosts for schemes.
  ['ENVHUB_PUBLIC_URL', 'hub.example.org:8443', 'starts with http'],
  ['ENVHUB_OIDC_ISSUER', 'localhost:8080', 'starts with http'],
  ['ENVHUB_HF_URL', 'mirror:80', 'starts with http'],
  // A timer of 25 days or more fires at once.
  ['ENVHUB_MODEL_TIMEOUT_SECONDS', '9999999', '86400'],
  ['ENVHUB_LEASE_SECONDS', '9999999', '86400'],
])('%s=%s is refused by name', (name, value, why) => {
  expect(() => checkSettings({ [name]: value })).toThrow(new RegExp(`${name}: .*${why}`));
});
