"""The evidence about a model as sections, each a verdict with its table and chart: for page and card alike."""
