"""The web process: the log, the pages and the films."""
