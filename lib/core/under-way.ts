/** Of an audit, a scan, a growth or an image's build: it waits for a worker, or has one. */
export function isUnderWay({ status }: { status: string }): boolean {
  return status === 'queued' || status === 'running' || status === 'building';
}
