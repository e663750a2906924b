"""Which layer is where: picks, masks and keypoints."""
