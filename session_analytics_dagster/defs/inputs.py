"""What the pipeline reads and does not make: files of other programs, and sections of the settings.

Each is in the group of the assets that read it, which keeps the drawn graph untangled.
"""

import dagster as dg

transcripts = dg.AssetSpec(
    "transcripts",
    group_name="history",
    kinds={"files"},
    description="The files that coding agents write on this machine.",
)
privacy_policy = dg.AssetSpec(
    "privacy_policy",
    group_name="history",
    kinds={"settings"},
    description="The redaction mode, project rules and opt-outs.",
)
prices = dg.AssetSpec(
    "prices",
    group_name="history",
    kinds={"settings"},
    description="List prices from genai-prices, and `pricing.models` over them.",
)
rubric = dg.AssetSpec(
    "rubric", group_name="labels", kinds={"settings"}, description="The questions that the judge answers about a turn."
)
embedding = dg.AssetSpec(
    "embedding",
    group_name="similarity",
    kinds={"settings"},
    description="The embedding backend and model, and how much text they are given.",
)
similarity = dg.AssetSpec(
    "similarity",
    group_name="similarity",
    kinds={"settings"},
    description="How alike two sessions must be, and how many neighbours to keep.",
)
routing_policy = dg.AssetSpec(
    "routing_policy",
    group_name="harness",
    kinds={"settings"},
    description="The routing policy files and the calibration thresholds.",
)
routing_evidence = dg.AssetSpec(
    "routing_evidence",
    group_name="harness",
    kinds={"files"},
    description="The evidence sets under `routing_evidence_roots`.",
)
benchmark_runs = dg.AssetSpec(
    "benchmark_runs",
    group_name="harness",
    kinds={"files"},
    description="The benchmark attempts under `benchmark_runs_root`.",
)

INPUTS = [
    *(transcripts, benchmark_runs, routing_evidence),
    *(privacy_policy, prices, rubric, embedding, similarity, routing_policy),
]
