"""Plans that draw which layer is where. They use the sprites of the picture, so what is picked is what is seen."""
