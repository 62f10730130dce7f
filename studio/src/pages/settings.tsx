import { api } from "@/api/client";
import { Callout } from "@/components/Callout";
import { Loaded } from "@/components/Loaded";
import { Page } from "@/components/Page";
import { SettingsForm } from "@/features/settings/SettingsForm";

export default function Settings() {
  const config = api.useQuery("get", "/api/config");
  return (
    <Page
      title="Settings"
      summary={
        config.data ? (
          <>
            Saved in <code>{config.data.env_file}</code>. A blank field takes its default.
          </>
        ) : (
          "\u00a0"
        )
      }
    >
      <Loaded query={config} height={480}>
        {({ fields, readiness }) => (
          <>
            {readiness.problem && <Callout tone="warning">{readiness.problem}</Callout>}
            {!readiness.is_policy_applied && (
              <Callout tone="warning">
                The saved privacy policy has not been applied yet, so stored text is unchanged and none is sent to a
                model. Run `session-analytics redact`; under `up`, the next run does it.
              </Callout>
            )}
            <SettingsForm fields={fields} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
