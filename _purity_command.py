"""The `purity` command. It is outside the package, so that Ctrl-C is caught while that loads."""


def main() -> int:
    """Run the command line, and return its exit code."""
    try:
        from purity.cli.main import main as run  # noqa: PLC0415 - see above

        return run()
    except KeyboardInterrupt:
        return 130
