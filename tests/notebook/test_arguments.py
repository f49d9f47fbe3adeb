from kit.notebook.arguments import expand


def test_a_list_of_tickers_becomes_one_word_with_commas():
    variables = {"peers": ["NVDA", "AMD"], "folder": "my filings"}
    assert expand("{peers} {peers[1]} $folder", variables) == ["NVDA,AMD", "AMD", "my filings"]


def test_a_comment_is_no_part_of_the_line():
    locator = "evidence://ACME/v/a.htm?sha256=ab#bytes=1-9"
    for line, words in {
        'NVDA "export controls" # check': ["NVDA", "export controls"],
        'NVDA "export controls"# check': ["NVDA", "export controls"],
        'NVDA #the 5" {wafer} --out "x': ["NVDA"],
        f"{locator}  # see": [locator],
        '"# of stores" C# #1 {tag}': ["# of stores", "C#", "#1", "#top"],
    }.items():
        assert expand(line, {"tag": "#top"}) == words


def test_magics_take_comments_in_a_kernel(kernel):
    kernel.run("%kit connect demo  # offline")
    kernel.run('hits = %kit search ACME "single supplier" # check\nassert len(hits)')
    kernel.run("%%evidence ACME --out same # again\nsingle supplier")
    kernel.run("assert len(same) == len(hits)")
    assert "Compaction" in kernel.run("%hypa # how much?").text
