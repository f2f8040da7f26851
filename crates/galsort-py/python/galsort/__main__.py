"""The `galsort` command."""

import signal
import sys

from galsort._native import command_line


def main() -> int:
    """Run the command line, and return its exit code."""
    # Python would only act on Ctrl-C after the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return command_line(["galsort", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
