"""The REST service. It installs as `compositor.api`."""
