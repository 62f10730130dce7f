import type { NextConfig } from "next";

const config: NextConfig = {
  output: "export",
  trailingSlash: true,
  reactStrictMode: true,
  // The export is committed and compared, so the same source must give the same bytes.
  generateBuildId: () => "studio",
  // `npm run check` does this.
  typescript: { ignoreBuildErrors: true },
  turbopack: { root: import.meta.dirname },
};

export default config;
