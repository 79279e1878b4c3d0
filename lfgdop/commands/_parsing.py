"""The options that `parse` and `rank` share."""

from collections.abc import Callable
from typing import Any

import click

from lfgdop.analysis import OBJECTIVES


def n_best_option(
    default: str, help: str = "How many analyses to give for each sentence."
) -> Callable[..., Any]:
    return click.option(
        "--n-best",
        default=default,
        show_default=True,
        metavar="N|all",
        callback=_number_or_all,
        help=help,
    )


def _number_or_all(context: click.Context, option: click.Parameter, value: str) -> int | None:
    if value == "all":
        return None
    if not (value.isdecimal() and len(value) < 10 and int(value)):
        raise click.BadParameter(f"{value!r} is neither a number from 1 nor 'all'")
    return int(value)


objective_option = click.option(
    "--objective",
    type=click.Choice(OBJECTIVES),
    help="What makes an analysis the best. Each model has its own default.",
)
require_option = click.option(
    "--require", metavar="TEXT", multiple=True, help="Give only analyses that meet this constraint."
)
forbid_option = click.option(
    "--forbid", metavar="TEXT", multiple=True, help="Give no analysis that meets this constraint."
)
explain_option = click.option(
    "--explain", is_flag=True, help="Say why the first analysis beats the second."
)
derivations_option = click.option(
    "--derivations", is_flag=True, help="Show each analysis's best derivations in full."
)


def with_derivations(options: dict[str, Any], format: str) -> dict[str, Any]:
    """An explanation brings its derivations, except in plain text, where they would bury it."""
    return options | {
        "derivations": options["derivations"] or (False if format == "text" else None)
    }
