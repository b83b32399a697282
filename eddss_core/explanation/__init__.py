"""Why a claim gets its prescription."""
