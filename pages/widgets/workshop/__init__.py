"""The scenes of the Workshop page. Each draws its controls and charts, and returns its takeaway."""
