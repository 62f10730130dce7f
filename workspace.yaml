load_from:
  - python_module:
      module_name: session_analytics_dagster.defs.definitions
      location_name: session_analytics
