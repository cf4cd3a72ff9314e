import { expect, onTestFinished, test, vi } from 'vitest';
import { afterAwake } from '@/lib/engine/clock';

test('a limit outlasts one long pause, and still falls due in a process that is blocked again and again', () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval'] });
  const now = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => void (vi.useRealTimers(), now.mockRestore()));
  function block(ms: number) {
    now.mockReturnValue(performance.now() + ms);
    vi.advanceTimersByTime(ms);
  }
  const late = vi.fn();
  afterAwake(5000, late);
  block(60_000);
  expect(late).not.toHaveBeenCalled();
  for (let turn = 0; turn < 30; turn++) block(1100);
  expect(late).toHaveBeenCalledOnce();
});
