"""The libraries that a course's own code uses, which workers may load ahead."""

from collections.abc import Iterable

_NEVER_AHEAD = {"grader", "kernelsvm_ref", "__main__", "antigravity", "None"}


def chosen_by_the_course(imported: Iterable[str], files: Iterable[str]) -> list[str]:
    """List the libraries, and their packages, among what the course's own code has `imported`.

    They may be loaded ahead whatever they are. `files` lie beside the notebook, and are none.
    """
    own = {part.removesuffix(".py") for name in files for part in name.split("/")}
    found: set[str] = set()
    for path in (name.removesuffix(".*").split(".") for name in imported):
        if path[0] not in own | _NEVER_AHEAD:
            found.update(".".join(path[:length]) for length in range(1, len(path) + 1))
    return sorted(found)
