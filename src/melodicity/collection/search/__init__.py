"""Search by tune."""
