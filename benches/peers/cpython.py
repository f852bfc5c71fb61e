"""The size of a CPython instance, in answer to the request `bytes`."""

import sys


class Point:
    __slots__ = ("a", "b", "c")


def main() -> None:
    for line in sys.stdin:
        if line.strip() != "bytes":
            sys.exit(f"no case is named {line.strip()}")
        print(f"bytes\t{sys.getsizeof(Point())}", flush=True)


if __name__ == "__main__":
    main()
