"""`python -m eddss_core`: the same as `eddss`."""

from eddss_core.commands import main

raise SystemExit(main())
