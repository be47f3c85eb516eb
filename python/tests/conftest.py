"""Set-up for every test."""

import signal

# A job that a shell starts in the background ignores Ctrl-C, and the tests that send it would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)
