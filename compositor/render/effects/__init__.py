"""Each effect takes a layer's graphic so far and a rectangle, and asks for what it needs to fill that."""
