import { Notice } from "@/components/Notice";

export function NoLabels() {
  return (
    <Notice
      state="missing"
      title="No turns here are labelled"
      advice="Labels need a model. Choose a judge in Settings, then run `session-analytics analyze`."
    />
  );
}
