/** @type {import('next').NextConfig} */
const config = {
  output: 'standalone',
  // Otherwise Next takes the folder of any lock file further up, and nests the server under it.
  outputFileTracingRoot: import.meta.dirname,
  turbopack: { root: import.meta.dirname },
  // The hub reads these from ENVHUB_ROOT. A copy of the data folder would also spread its secrets.
  outputFileTracingExcludes: { '*': ['./{.envhub,.tools,.git,dist,docs,environments,tests,test-results}/**'] },
  poweredByHeader: false,
  devIndicators: false,
  // Without these two, `next dev` would write an AGENTS.md into the project.
  agentRules: false,
  experimental: { agentUpgrade: false },
  allowedDevOrigins: ['127.0.0.1'],
  // Bundling these avoids symlinks in the standalone output, which `npm pack` would drop.
  transpilePackages: ['pg', '@prisma/client'],
  // `npm test` checks types; doing it again would slow the first start.
  typescript: { ignoreBuildErrors: true },
};

export default config;
