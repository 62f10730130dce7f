"""What the pipeline reads and does not make: files of other programs, and sections of the settings."""

import dagster as dg

transcripts = dg.AssetSpec(
    "transcripts", group_name="sources", description="The files that coding agents write on this machine."
)
privacy_policy = dg.AssetSpec(
    "privacy_policy", group_name="settings", description="The redaction mode, project rules and opt-outs."
)
prices = dg.AssetSpec(
    "prices", group_name="settings", description="List prices from genai-prices, and `pricing.models` over them."
)

INPUTS = [transcripts, privacy_policy, prices]
