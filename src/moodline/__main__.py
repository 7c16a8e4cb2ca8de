"""Starts the command, as `moodline` or as `python -m moodline`."""

import sys


def main() -> None:
    try:
        from moodline import cli  # here, so that Ctrl-C is as quiet during imports as later

        cli.main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
