"""A test of an error rate that stays valid however often it is looked at.

It is a test martingale (Ville 1939; Ramdas et al. 2023): the wealth of a gambler who bets that errors are more
common than promised. While the promise holds, the chance that the wealth ever reaches `1 / FALSE_ALARM` is at most
`FALSE_ALARM`.
"""

import numpy as np

FALSE_ALARM = 0.05
_ODDS_RATIOS = np.array([2.0, 4.0, 8.0, 16.0])
_HORIZON = 200


def evidence(errors: np.ndarray, max_error: float) -> np.ndarray:
    """The evidence against the promise after each check, shape (checks,). At 1, it is breached.

    The stake is spread over several higher error rates, and over the check from which on they hold, so that a long
    good run does not hide a later bad one.
    """
    errors = np.asarray(errors, dtype=float)[:, None]
    gains = errors * np.log(_ODDS_RATIOS) - np.log1p(max_error * (_ODDS_RATIOS - 1))
    total = gains.cumsum(axis=0)
    # Half of the stake is bet from the first check on, and the rest joins in ever smaller parts.
    unspent = 0.5 / (1 + np.arange(len(errors)) / _HORIZON)
    stakes = -np.diff(unspent, prepend=1)
    wealth = total + np.logaddexp.accumulate(np.log(stakes)[:, None] - (total - gains), axis=0)
    return (np.exp(np.minimum(wealth, 700)).mean(axis=1) + unspent) * FALSE_ALARM
