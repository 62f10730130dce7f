import { QueryClientProvider } from "@tanstack/react-query";
import type { AppProps } from "next/app";
import Head from "next/head";
import { useRouter } from "next/router";
import { useSyncExternalStore } from "react";
import { cache } from "@/api/cache";
import { FaultBarrier } from "@/shell/FaultBarrier";
import { Shell } from "@/shell/Shell";
import "@/styles/index.css";

const never = () => () => {};

export default function Studio({ Component }: AppProps) {
  const router = useRouter();
  // A page depends on its address, which the export cannot know, so only the shell is rendered ahead.
  const isInBrowser = useSyncExternalStore(
    never,
    () => true,
    () => false,
  );
  return (
    <QueryClientProvider client={cache}>
      <Head>
        <title>Session Analytics</title>
        <meta name="viewport" content="width=device-width, initial-scale=1" />
      </Head>
      <Shell>
        {isInBrowser && router.isReady && (
          // The key keeps one item's figures from standing in for the next one's.
          <FaultBarrier key={`${router.pathname} ${router.query.id}`}>
            <Component />
          </FaultBarrier>
        )}
      </Shell>
    </QueryClientProvider>
  );
}
