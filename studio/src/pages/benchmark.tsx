import { api } from "@/api/client";
import { Loaded } from "@/components/Loaded";
import { Page } from "@/components/Page";
import { Attempts, NoAttempts } from "@/features/benchmark/Attempts";
import { Effort } from "@/features/benchmark/Effort";
import { PassRates } from "@/features/benchmark/PassRates";

export default function Benchmark() {
  const benchmark = api.useQuery("get", "/api/dashboard/benchmark");
  return (
    <Page title="Benchmark" summary="Benchmark attempts, and what the sessions behind them cost.">
      <Loaded query={benchmark} height={320}>
        {(data) =>
          data.by_result.length ? (
            <>
              <Attempts {...data} />
              <div className="columns">
                <PassRates />
                <Effort />
              </div>
            </>
          ) : (
            <NoAttempts {...data} />
          )
        }
      </Loaded>
    </Page>
  );
}
