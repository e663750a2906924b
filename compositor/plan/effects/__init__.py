"""A step for each effect: it takes the picture so far and a rectangle, and asks for what it needs to fill that."""
