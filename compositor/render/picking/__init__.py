"""Which layer is where: picks and silhouettes, read from maps of hits."""
