"""Rows, columns, pins and percentages, worked out into numbers.

It is CSS flexbox with border boxes and no margins. As in a browser, widths pass down the tree and heights come
back up, and each box remembers what it has been asked, so the time grows with the number of layers.
"""
