"""What the commands that start a server share."""


def port(text: str) -> int:
    """The argparse type of a port."""
    if not 0 < int(text) < 2**16:
        raise ValueError(text)
    return int(text)
