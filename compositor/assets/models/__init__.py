"""Pretrained models, which *estimate* a photo's matte or its depth. They need the extra `models`."""
