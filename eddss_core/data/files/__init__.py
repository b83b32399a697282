"""From files to grids of cells, one module a format."""
