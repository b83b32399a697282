"""How sure a forecast is: measures, their decomposition and prediction sets."""
