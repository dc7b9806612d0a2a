"""The command line. Commands import what they need when they run, so that --help is instant."""

import gc
import os
import signal
import sys
import warnings

import click

from .. import __version__
from ..support.errors import FastmetaError
from .idioms import idioms, search
from .metaphors import metaphors
from .ngrams import ngrams
from .options import example, say
from .relations import relations
from .report import report
from .tools import demo, profile


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True}, epilog=example("demo"))
@click.version_option(__version__, prog_name="fastmeta")
def fastmeta() -> None:
    """Find metaphors and idioms in very large text collections.

    A CORPUS is a file, a folder, or - for standard input.
    """


for command in (demo, report, metaphors, idioms, search, ngrams, relations, profile):
    fastmeta.add_command(command)


def _say(kind: str, message: object) -> None:
    say(f"{kind}: {' '.join(str(message).splitlines())}")


def run(arguments: list[str] | None = None) -> int:
    """Run a command, and return its exit status. Any failure is one line."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: _say("Warning", message)
            # On Windows, Click would turn a search pattern's * into file names. Corpora expand their own.
            return fastmeta.main(arguments, "fastmeta", standalone_mode=False, windows_expand_args=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.ClickException as error:
        _say("Error", error.format_message())
        return error.exit_code
    except click.Abort:
        return 130
    except FastmetaError as error:
        _say("Error", error)
    except OSError as error:
        _say("Error", f"{error.filename}: {error.strerror}" if error.filename else error.strerror or error)
    except MemoryError:
        _say("Error", "out of memory")
    return 1


def main() -> None:
    # Importing Numba makes many objects and no garbage, and the kernels' threads replace those of BLAS.
    gc.set_threshold(200_000, 20, 100)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A batch system ends a job with SIGTERM, which should clean up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = run()
    gc.freeze()
    sys.exit(status)
