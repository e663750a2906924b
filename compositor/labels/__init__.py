"""Which pixels show which labelled layer, as arrays and in the formats that detectors train on."""

from compositor.labels.objects import Footprint, LabelledObject, Labels

__all__ = ["Footprint", "LabelledObject", "Labels"]
