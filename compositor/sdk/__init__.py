"""`Compositor`, `Client`, `AsyncClient` and `Board`, and what they take and return."""
