import { chmodSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { credentialsPath, hubUrl, readCredentials, saveLogin } from '@/lib/cli/credentials';

beforeEach(() => {
  const folder = mkdtempSync(join(tmpdir(), 'envhub-config-'));
  vi.stubEnv('XDG_CONFIG_HOME', folder).stubEnv('ENVHUB_URL', '').stubEnv('ENVHUB_TOKEN', '');
  return () => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  };
});

test('with nothing set, the CLI is anonymous on the local hub', () => {
  expect(readCredentials()).toEqual({ url: 'http://127.0.0.1:3000', token: null });
});

test('each stored token goes only to its own hub, and variables win', () => {
  saveLogin('https://one.example', { token: 'first' });
  saveLogin('https://two.example', { token: 'second' });
  expect(readCredentials()).toEqual({ url: 'https://two.example', token: 'second' });
  vi.stubEnv('ENVHUB_URL', 'https://ONE.example:443/');
  expect(readCredentials()).toEqual({ url: 'https://one.example', token: 'first' });
  vi.stubEnv('ENVHUB_URL', 'http://one.example');
  expect(readCredentials().token).toBeNull();
  vi.stubEnv('ENVHUB_URL', 'https://one.example').stubEnv('ENVHUB_TOKEN', 'given\r\n');
  expect(readCredentials().token).toBe('given');
});

test('only its owner can read the file, whatever its mode was', () => {
  saveLogin('https://one.example', { token: 'first' });
  chmodSync(credentialsPath(), 0o644);
  saveLogin('https://one.example', { token: 'again' });
  expect(statSync(credentialsPath()).mode & 0o777).toBe(0o600);
});

test('a damaged file is named, never quoted, and not needed when the variables are set', () => {
  saveLogin('https://one.example', { token: 'first' });
  writeFileSync(credentialsPath(), '{"hubs": secret');
  expect(readCredentials).toThrow(`Cannot read ${credentialsPath()} (it is damaged).`);
  vi.stubEnv('ENVHUB_URL', 'localhost:3100').stubEnv('ENVHUB_TOKEN', 'given');
  expect(readCredentials()).toEqual({ url: 'http://localhost:3100', token: 'given' });
});

test('a hub has one spelling', () => {
  for (const text of ['hub.example', 'https://hub.example//', 'https://hub.example/api/v1/']) {
    expect(hubUrl(text)).toBe('https://hub.example');
  }
  expect(() => hubUrl('ftp://hub.example')).toThrow("not a hub's URL");
});
