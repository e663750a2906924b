"""Files from the web. `hosts` says where a fetch may go, `caching` when it can be spared, and `fetcher` makes it."""
