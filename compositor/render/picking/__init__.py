"""Which layer is where. Hits use the rows of the picture, so what is picked is what is seen."""
