import { Head, Html, Main, NextScript } from "next/document";

export default function Document() {
  return (
    <Html lang="en">
      <Head>
        <link rel="icon" href="/icon.svg" />
        {/* eslint-disable-next-line @next/next/no-sync-scripts -- It has to run before the first paint. */}
        <script src="/theme.js" />
      </Head>
      <body>
        <noscript>The Studio needs JavaScript.</noscript>
        <Main />
        <NextScript />
      </body>
    </Html>
  );
}
