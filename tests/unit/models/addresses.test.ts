// Pure rules: nothing here opens a connection.
import { describe, expect, test } from 'vitest';
import { normaliseBaseUrl } from '@/lib/core/base-url';
import { PRESETS } from '@/lib/core/presets';
import { addressKind, describeRefusal, isLoopbackHost, mayConnect, targetOf } from '@/lib/infra/addresses';

const words = (text: string) => text.trim().split(/\s+/);

describe('kinds of address', () => {
  test.each(words('8.8.8.8 172.32.0.1 100.128.0.1 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::808:808'))(
    '%s is public',
    (address) => expect(addressKind(address)).toBe('public'),
  );

  test.each(words('127.0.0.1 127.255.0.9 ::1 0:0:0:0:0:0:0:1 ::ffff:127.0.0.1 ::ffff:7f00:1'))(
    '%s is loopback',
    (address) => expect(addressKind(address)).toBe('loopback'),
  );

  test.each(
    words(`10.0.0.1 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200 168.63.129.16 0.0.0.0 0.1.2.3 192.0.0.192
      198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: fe80::1 fe80::1%eth0 fd00:ec2::254 fec0::1 ff02::1 ::ffff:10.0.0.1
      ::7f00:1 64:ff9b::7f00:1 64:ff9b::a9fe:a9fe 64:ff9b:1::1 2002:7f00:1:: 2001::1 2001:db8::1 not-an-address`),
  )('%s is private', (address) => expect(addressKind(address)).toBe('private'));

  test.each(words('2130706433 0x7f.1 0177.0.0.1 127.1 [::ffff:127.0.0.1]'))(
    'the host %s is seen as loopback',
    (host) => {
      expect(addressKind(targetOf(new URL(`http://${host}/`)).host)).toBe('loopback');
    },
  );

  test('a hub listens on loopback only when its host says so', () => {
    expect(words('127.0.0.1 localhost ::1 [::1]').every(isLoopbackHost)).toBe(true);
    expect(words('0.0.0.0 :: 10.0.0.1 hub.example').some(isLoopbackHost)).toBe(false);
  });
});

describe('allowed hosts', () => {
  test.each([
    ['gpu', 'gpu', 8000, '10.0.0.5', true],
    ['gpu', 'gpu.', 8000, '10.0.0.5', true],
    ['gpu', 'gpu.example', 8000, '10.0.0.5', false],
    ['gpu:8000', 'gpu', 8000, '10.0.0.5', true],
    ['gpu:8000', 'gpu', 5432, '10.0.0.5', false],
    ['10.0.0.5', 'gpu', 8000, '10.0.0.5', true],
    ['10.0.0.5', '10.0.0.50', 8000, '10.0.0.50', false],
    ['127.0.0.1', 'localhost', 8000, '::1', false],
    ['fd00::5', 'fd00:0::5', 8000, 'fd00:0::5', true],
    ['[fd00::5]:8000', 'fd00::5', 8000, 'fd00::5', true],
    ['[fd00::5]:8000', 'fd00::5', 22, 'fd00::5', false],
  ])('with %s allowed, %s:%i at %s: %s', (entry, host, port, address, expected) => {
    expect(mayConnect({ host, port }, address, { allowedHosts: [entry], allowLoopback: false })).toBe(expected);
  });

  test('leave to use loopback opens no other private address', () => {
    const policy = { allowedHosts: [], allowLoopback: true };
    expect(mayConnect({ host: 'localhost', port: 80 }, '::1', policy)).toBe(true);
    expect(mayConnect({ host: 'localhost', port: 80 }, '10.0.0.1', policy)).toBe(false);
  });

  test.each(['http://gpu:8000/v1', 'https://gpu/v1', 'http://[fd00::5]:8000/v1'])(
    'the fix given for %s works as written',
    (url) => {
      const target = targetOf(new URL(url));
      const entry = /adding (\S+) to ENVHUB_ALLOWED_HOSTS/.exec(describeRefusal(target))![1];
      expect(mayConnect(target, 'fd00::5', { allowedHosts: [entry], allowLoopback: false })).toBe(true);
    },
  );
});

describe('base URLs', () => {
  test.each([
    [' HTTP://GPU.example:8000//v1/ ', 'http://gpu.example:8000/v1'],
    ['https://gpu.example.:443/v1/chat/completions/#top', 'https://gpu.example/v1'],
    ['http://gpu.example/v1/messages', 'http://gpu.example/v1'],
    ['http://gpu.example/', 'http://gpu.example'],
    ['https://api.anthropic.com', 'https://api.anthropic.com/v1'],
    ['https://openrouter.ai/api', 'https://openrouter.ai/api/v1'],
    ['https://api.openai.co', 'https://api.openai.co'],
    ...PRESETS.map(({ baseUrl }) => [`${baseUrl}/`, baseUrl]),
  ])('%s is %s', (given, expected) => {
    expect(normaliseBaseUrl(given)).toBe(expected);
    expect(normaliseBaseUrl(expected)).toBe(expected);
  });

  test.each([
    ['localhost:8000/v1', /Write it in full/],
    ['file:///secret', /not an http/],
    ['https://', /not an http/],
    ['https://me:secret@gpu.example/v1', /username or password/],
    ['https://gpu.example/v1?key=secret', /query/],
  ])('%s is refused without being repeated', (given, fix) => {
    expect(() => normaliseBaseUrl(given)).toThrow(fix);
    expect(() => normaliseBaseUrl(given)).not.toThrow(/secret/);
  });
});
