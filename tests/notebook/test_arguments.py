from kit.notebook.arguments import expand


def test_a_list_of_tickers_becomes_one_word_with_commas():
    variables = {"peers": ["NVDA", "AMD"], "folder": "my filings"}
    assert expand("{peers} {peers[1]} $folder", variables) == ["NVDA,AMD", "AMD", "my filings"]
