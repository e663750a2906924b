"""One step for each effect. A step takes the picture so far and a rectangle, and asks for what it needs to fill that."""
