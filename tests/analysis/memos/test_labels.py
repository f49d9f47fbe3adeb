import pytest

from kit.analysis.memos.labels import scale_in


@pytest.mark.parametrize(
    ("label", "power"), [("Sales (B)", 9), ("Sales ($b)", 9), ("Sales (b)", None), ("Sales (b) ($m)", 6)]
)
def test_a_footnote_mark_is_no_scale(label, power):
    assert scale_in(label) == power
