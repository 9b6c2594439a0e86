"""The `ksvm` command. Each command imports what it needs, so that `--help` answers at once."""

import gc
import io
import os
import sys

import click

from grader.cli import authoring, desk, export, grading, mark, similar
from grader.common.errors import UserError

_OBJECTS_BETWEEN_COLLECTIONS = 100_000
"""Libraries and large classes are many lasting objects, which the usual 700 scans over and over."""


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="kernelsvm-course")
def ksvm() -> None:
    """An autograder for Jupyter notebooks, with a course on the kernel trick."""


for command in (
    grading.demo,
    grading.grade,
    grading.check,
    grading.forget,
    mark.mark,
    desk.desk,
    similar.similar,
    export.export,
    export.gradescope,
    authoring.init,
    authoring.add,
    authoring.build,
    authoring.audit,
    authoring.release,
    authoring.solutions,
):
    ksvm.add_command(command)


def main() -> None:
    """Run the command, and turn a user's error into one line and exit code 2."""
    os.environ["MPLBACKEND"] = "Agg"  # A master that draws must not open windows on a desktop.
    if isinstance(sys.stdout, io.TextIOWrapper):  # It may not be able to encode a student's name.
        sys.stdout.reconfigure(errors="backslashreplace")
    # jsonschema would import this for web addresses, which no notebook's schema checks. That takes
    # longer than all of nbgrader's other imports together.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        sys.exit(ksvm(standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.ClickException as error:
        _fail(error.format_message())
    except UserError as error:
        _fail(str(error))
    except OSError as error:
        _fail(": ".join(str(part) for part in (error.filename, error.strerror or error) if part))
    except UnicodeEncodeError as error:
        _fail(f"File names here are {error.encoding}, too narrow for a name. Set PYTHONUTF8=1.")
    except click.Abort:
        _fail("Interrupted. Run the same command again to go on.", code=130)
    finally:
        gc.freeze()  # Or Python would spend tenths of a second taking the libraries apart.


def _fail(message: str, code: int = 2) -> None:
    from grader.common.text import printable

    click.echo(f"Error: {printable(message)}", err=True)
    sys.exit(code)
