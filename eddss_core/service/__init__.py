"""The HTTP service, through which another system submits claims and fetches what became of them."""
