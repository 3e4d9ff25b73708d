"""Each deal's film: in memory while it is made, then in a file beside the log. Replays are cut from it."""
