import type { Metadata } from 'next';

export const metadata: Metadata = { title: 'Not found' };

export { PageNotFound as default } from '@/components/shell/page-not-found';
