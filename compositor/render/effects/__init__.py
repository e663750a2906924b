"""A step for each effect. It takes the picture so far and a rectangle, and asks for what it needs to fill that."""
