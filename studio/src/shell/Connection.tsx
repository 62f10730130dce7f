import { api } from "@/api/client";
import { messageOf } from "@/api/errors";
import { Callout } from "@/components/Callout";

export function Connection() {
  const { error } = api.useQuery("get", "/api/health", {}, { refetchInterval: 5000 });
  if (!error) return null;
  return (
    <div className="connection">
      <Callout tone="bad">{`${messageOf(error)} Figures on screen may be out of date.`}</Callout>
    </div>
  );
}
