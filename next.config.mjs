/** @type {import('next').NextConfig} */
const config = {
  output: 'standalone',
  poweredByHeader: false,
  devIndicators: false,
  allowedDevOrigins: ['127.0.0.1'],
  // Bundling these avoids symlinks in the standalone output, which `npm pack` would drop.
  transpilePackages: ['pg', '@prisma/client'],
  // `npm test` checks types; doing it again would slow the first start.
  typescript: { ignoreBuildErrors: true },
};

export default config;
