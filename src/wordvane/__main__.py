"""The process that runs one command."""

import gc


def run() -> None:
    # Imports make many objects that live to the end. Searching them for cycles, as they come and
    # again at the exit, would take a fifth of a short command's time.
    gc.set_threshold(100_000)
    from wordvane.cli import main
    from wordvane.system.threads import limit_native_pools

    limit_native_pools()
    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
