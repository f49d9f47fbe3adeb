LOOP = "for n in range(2000): print(f'row {n} done')"


def test_a_cell_is_run_and_its_output_compacted(kernel):
    shown = kernel.run(f"%%compact --out result\nimport asyncio\n{LOOP}\nawait asyncio.sleep(0, '<b>$5</b>')")
    assert shown.stdout == "" and "row 0 done [×2000 alike]" in shown.text
    assert "&lt;b&gt;$5" in shown.html
    assert kernel.run("n").text == "1999"
    assert kernel.run("%hypa read {result.handle}:78").text == "row 77 done"
    assert "Tokens saved: " in kernel.run("%hypa").text
    assert kernel.run("report = %hypa\nreport.to_json()['tokens_saved'] > 5000").text == "True"


def test_a_failing_cell_fails_and_keeps_what_it_printed(kernel):
    outputs = kernel.finish(kernel.start(f"%%compact\n{LOOP}\n1 / 0"))
    assert outputs.error["ename"] == "ZeroDivisionError" and "row 1999 done" in outputs.text


def test_a_bad_option_fails_before_the_cell_runs(kernel):
    assert "not a kind" in kernel.fail("%%compact --kind lgo\nran = 1")
    assert "unrecognized" in kernel.fail("%%compact --fast\nran = 1")
    assert kernel.run("'ran' in dir()").text == "False"


def test_text_displays_and_commands(kernel):
    assert "[×300 alike]" in kernel.run("%%compact --text\n" + "{not} $python 1\n" * 300 + "end").text
    shown = kernel.run("%%compact\ndisplay({'image/png': 'AA=='}, raw=True)\ndisplay([1])\n!echo hi")
    assert "image/png" in shown.shown[0] and set(shown.text.split()) == {"hi", "[1]"}
    assert kernel.run('%kit shell -c "echo hi; exit 2"').text == "hi\nThe command exited with status 2."


def test_a_log_handler_made_in_the_cell_works_after_it(kernel):
    made = "import logging\nlog = logging.Logger('a')\nlog.addHandler(logging.StreamHandler())"
    assert kernel.run(f"%%compact\n{made}\nlog.error('inside')").text == "inside"
    assert kernel.run("log.error('later')").stderr == "later\n"


def test_markdown_is_shown_and_not_its_name(kernel):
    shown = kernel.run("%%compact\nfrom IPython.display import Markdown\nMarkdown('**margin**')")
    assert shown.shown[0]["text/markdown"] == "**margin**"
