"""The names that ``import lfgdop`` offers."""

import subprocess
import sys

import pytest

import lfgdop as api


def test_every_public_name_is_there_and_is_itself():
    assert [getattr(api, name).__name__ for name in api.__all__] == api.__all__
    assert not hasattr(api, "absent")


def test_importing_and_asking_for_help_load_nothing_heavy():
    script = "import sys, lfgdop.commands as c; c.main(['--help'], standalone_mode=False); "
    script += "assert not {'numpy', 'numba', 'torch', 'lark', 'sqlite_utils'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_parse_takes_a_path_a_bag_or_a_parser(toy_bag):
    one = api.parse(toy_bag, "Lee saw Kim")
    assert one.analyses
    given = api.Sentence("1", ("Lee", "saw", "Kim"), surface=one.surface)
    assert api.parse(api.Bag(toy_bag), given) == one
    assert next(api.parse(api.load(toy_bag), ["Lee saw Kim"])) == one


def test_only_a_bag_ranks():
    with pytest.raises(api.UsageError):
        api.rank(object(), [])
