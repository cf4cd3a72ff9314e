// One PostgreSQL for the whole test run. Each test file makes its own database in it.
import { startThrowawayPostgres } from './postgres';

export default async function startSharedPostgres() {
  if (process.env.ENVHUB_TEST_DATABASE_URL) return;
  const { url, stop } = await startThrowawayPostgres();
  process.env.ENVHUB_TEST_DATABASE_URL = url;
  return stop;
}
