"""Which layer is where. Hits use the prims of the picture, so what is picked is what is seen."""
