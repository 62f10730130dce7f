# Copied into the Dagster home inside the data folder.
telemetry:
  enabled: false

# Capturing a step's output starts extra processes for every run, and stages report through events instead.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
