const TAIL = '%[89ab][0-9a-f]';
/** One character of a path: itself, or its one to four bytes of UTF-8. Next matches without regard to case. */
const CHARACTER = [
  '[^%]',
  '%[0-7][0-9a-f]',
  `%(?:c[2-9a-f]|d[0-9a-f])${TAIL}`,
  `%(?:e0%[ab][0-9a-f]|ed%[89][0-9a-f]|e[1-9a-cef]${TAIL})${TAIL}`,
  `%(?:f0%[9ab][0-9a-f]|f[1-3]${TAIL}|f4%8[0-9a-f])${TAIL}${TAIL}`,
].join('|');
const UNDECODABLE = `((?!(?:${CHARACTER})*$).*)`;

/** @type {import('next').NextConfig} */
const config = {
  output: 'standalone',
  // Otherwise Next takes the folder of any lock file further up, and nests the server under it.
  outputFileTracingRoot: import.meta.dirname,
  turbopack: { root: import.meta.dirname },
  // The hub reads these from ENVHUB_ROOT. A copy of the data folder would also spread its secrets.
  // Next matches these anywhere in a path, so a plain `dist` would leave out its own runtime.
  outputFileTracingExcludes: {
    '*': ['./{.envhub,.tools,.git,dist/web,dist/chunks,docs,environments,tests,test-results}/**'],
  },
  poweredByHeader: false,
  devIndicators: false,
  // The front logs each request, and leaves out the secrets that some paths hold.
  logging: { incomingRequests: false },
  // Without these two, `next dev` would write an AGENTS.md into the project.
  agentRules: false,
  experimental: {
    agentUpgrade: false,
    // Each route is loaded by its first request, which spares every start some seconds.
    preloadEntriesOnStart: false,
    // The built server reads no source map.
    ...(process.env.NODE_ENV === 'production' && { turbopackSourceMaps: false, turbopackInputSourceMaps: false }),
    // It serves the next build, which a fresh checkout never has.
    turbopackFileSystemCacheForBuild: !process.env.CI,
  },
  allowedDevOrigins: ['127.0.0.1'],
  // Bundling these avoids symlinks in the standalone output, which `npm pack` would drop.
  transpilePackages: ['pg', '@prisma/client'],
  // Next answers a path such as /runs/50% with a bare 500 before any route sees it. Nobody can be named "-".
  rewrites: () => ({
    beforeFiles: [
      { source: `/api/${UNDECODABLE}`, destination: '/api/undecodable' },
      { source: `/${UNDECODABLE}`, destination: '/-' },
    ],
  }),
  // Prime's clients end some paths in a slash, and not all of them follow a redirect. Elsewhere the slash is dropped.
  skipTrailingSlashRedirect: true,
  redirects: () => [
    { source: '/:first((?!compat/)[\\w.-]+)/:rest*/', destination: '/:first/:rest*', permanent: true },
    // The links that `prime` prints, where PRIME_FRONTEND_URL is the hub's own address.
    {
      source: '/dashboard/:kind(environments|evaluations)/:rest+',
      destination: '/compat/prime/dashboard/:kind/:rest+',
      permanent: false,
    },
  ],
  // `npm test` checks types; doing it again would slow the first start.
  typescript: { ignoreBuildErrors: true },
};

export default config;
