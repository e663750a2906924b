"""Scene → passes and draws, as plain data. Nothing here needs a device."""
