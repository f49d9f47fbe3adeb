import pytest

from kit.client.evidence.matches import Matches
from kit.wire.evidence import Skipped


@pytest.mark.parametrize(("skipped", "ending"), [(5, "Empty."), (6, "And 1 more file: see .skipped.")])
def test_a_notebook_names_five_skipped_files_and_the_command_names_all(skipped, ending):
    files = [Skipped(path=f"{number}.pdf", reason="Empty.") for number in range(skipped)]
    matches = Matches([], "wafer", {"ACME": "v1"}, skipped=files)
    assert repr(matches).count("Not searched") == 5
    assert repr(matches).endswith(ending)
    assert str(matches).count("Not searched") == skipped
    assert "see .skipped" not in str(matches)
