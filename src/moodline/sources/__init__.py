"""Files, tables and services in; posts out."""

import signal
import sys

import polars  # noqa: F401

if sys.platform != "win32":
    # Polars' own handler makes a wait for input start again after Ctrl-C. This is Python's setting.
    signal.siginterrupt(signal.SIGINT, True)
