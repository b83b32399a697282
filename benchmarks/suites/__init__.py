"""One module a suite. Each has `run(data)`, which yields rows; `data` is the folder of public data."""
