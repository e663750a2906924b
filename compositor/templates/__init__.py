"""From a scene with variables and sizes to an ordinary one, its *instance*."""
