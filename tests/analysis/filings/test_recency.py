from kit.analysis.filings import oldest_first, whole_reports
from kit.store.file import File


def listed(path, **details):
    return File(path=path, size=1, sha256="0" * 64, **details)


def paths(files):
    return [file.path for file in files]


def test_filing_dates_decide_only_where_every_file_has_one():
    files = [
        listed("amended", form="10-K/A", period_end="2023-12-31", filed="2025-06-01"),
        listed("new", form="10-K", period_end="2024-12-31", filed="2025-02-01"),
        listed("old", form="10-K", period_end="2023-12-31", filed="2024-02-01"),
    ]
    assert paths(oldest_first(files)) == ["old", "new", "amended"]
    assert paths(oldest_first([*files, listed("note")])) == ["note", "old", "amended", "new"]
    assert paths(whole_reports(files)) == ["old", "new"]


def test_files_of_one_age_stay_in_path_order_either_way():
    files = [listed("b"), listed("a"), listed("c", filed="2025-01-01")]
    assert paths(oldest_first(files)) == ["a", "b", "c"]
    assert paths(oldest_first(files, reverse=True)) == ["c", "a", "b"]
