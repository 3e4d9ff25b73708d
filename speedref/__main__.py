"""Starts the command. The imports take long enough for somebody to press Ctrl-C in them."""

import sys

INTERRUPTED = 130


def main() -> None:
    try:
        from speedref import cli

        sys.exit(cli.main())
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


if __name__ == "__main__":
    main()
