"""Each module here has a `router`, made by `api_router`, and is found by itself."""
