"""Words among a table's figures: comments, columns of words, rows of words, and footnote marks."""

from kit.documents import extract
from kit.documents.table_reading import read_tables
from tests.analysis.figures.test_layout_headings import each_format
from tests.analysis.figures.test_layout_tables import names, rows, tables_in
from tests.documents.test_pdf import pdf, say


def drawn(*pieces):
    data = pdf("".join(pieces))
    return read_tables(data, extract(data, "a.pdf"))[0]


def row(y, label, *values):
    return say(label, 60, y) + "".join(say(value, 300 + 60 * at, y) for at, value in enumerate(values))


@each_format
def test_a_column_of_words_between_two_groups_of_figures_parts_no_tables(suffix):
    (table,) = tables_in(
        suffix,
        """
Product           Sales     Costs     Market            Share     Stores
Worsted           1,200       900     Northern          31.0%        290
Flannel             450       400     Southern          12.5%        100
Tweed               130       110     Overseas          14.0%        135
""",
    )
    assert names(table) == ["Sales", "Costs", "Market", "Share", "Stores"]
    assert rows(table)[2] == ["Tweed", 130, 110, "Overseas", 14, 135]


@each_format
def test_a_comment_of_several_paragraphs_stays_with_its_row(suffix):
    (table,) = tables_in(
        suffix,
        """
Product        2025      2024     Comment
Worsted       1,200       900     Demand rose after the new mill opened.

                                  The second loom shed is to be ready in the spring of the
                                  coming year, if the weather holds.
Flannel         450       400     Prices held.

                                  No more is to be woven once the stock in hand is sold.
""",
    )
    assert [each[-1] for each in rows(table)] == [
        "Demand rose after the new mill opened. The second loom shed is to be ready in the spring of the "
        "coming year, if the weather holds.",
        "Prices held. No more is to be woven once the stock in hand is sold.",
    ]


def test_a_justified_line_of_a_comment_is_one_cell():
    stretched = "".join(say(word, 420 + 23 * at, 674, size=8) for at, word in enumerate(["and", "one"] * 4))
    (table,) = drawn(
        row(700, "Product", "2025", "2024", "Comment"),
        row(686, "Worsted", "1,200", "900", "It was sold by the yard, in lots of one"),
        stretched,
        row(660, "Flannel", "450", "400", "Prices held"),
    )
    assert names(table) == ["2025", "2024", "Comment"]
    assert rows(table)[0][-1] == "It was sold by the yard, in lots of one" + " and one" * 4


@each_format
def test_rows_of_words_over_the_first_figures_are_no_headings(suffix):
    (table,) = tables_in(
        suffix,
        """
                                 2025             2024
                             ------------     ------------
Volume                           Flat            Mixed
Price                            2.5%             1.5%
Mix                              1.0%             0.5%
""",
    )
    assert names(table) == ["2025", "2024"]
    assert rows(table)[0] == ["Volume", "Flat", "Mixed"]


def test_amounts_in_words_are_rows_with_no_stroke_to_show_it():
    (table,) = drawn(
        row(700, "", "2025"),
        row(686, "Capital spending", "About $0.4 billion"),
        row(672, "Margin", "28.5%"),
        row(658, "Growth", "3.5%"),
        row(630, "Tax rate", "About 15.0%"),
    )
    assert names(table) == ["2025"]
    assert [each[0] for each in rows(table)] == ["Capital spending", "Margin", "Growth", "Tax rate"]


def test_guidance_in_ranges_with_mid_points_is_a_table():
    (table,) = tables_in(
        "pdf",
        """
                                  April 2025                    January 2025
Sales / Mid-point         $9.7B - $9.9B / $9.8B         $9.5B - $9.7B / $9.6B
Growth / Mid-point           5.5% - 6.5% / 6.0%            4.5% - 5.5% / 5.0%
""",
    )
    assert names(table) == ["April 2025", "January 2025"]
    assert rows(table)[1] == ["Growth / Mid-point", "5.5% - 6.5% / 6.0%", "4.5% - 5.5% / 5.0%"]


@each_format
def test_a_date_alone_at_the_margin_dates_every_column(suffix):
    (table,) = tables_in(
        suffix,
        """
                                      June 30, 2025
                        As adjusted     As reported
Tax assets                    1,200           1,900
Other assets                  3,117           2,953
""",
    )
    assert names(table) == ["June 30, 2025 As adjusted", "June 30, 2025 As reported"]


@each_format
def test_a_period_centred_on_the_middle_year_heads_every_year_with_its_columns(suffix):
    (table,) = tables_in(
        suffix,
        """
                                 Year Ended June 30,
                 2025                   2024                   2023
           Before    After        Before    After        Before    After
Sales       1,200    1,210           900      905           800      801
Costs         450      455           400      402           300      301
""",
    )
    assert names(table)[::5] == ["Year Ended June 30, 2025 Before", "Year Ended June 30, 2023 After"]


def test_a_heading_that_runs_into_the_first_line_of_the_next_is_parted_from_it():
    (table,) = drawn(
        say("Litigation", 286, 712) + say("Research and", 330, 712) + say("development", 332.2, 701),
        say("Total", 420, 712),
        row(686, "Costs", "1,200", "900", "2,100"),
        row(672, "Taxes", "450", "400", "850"),
    )
    assert names(table) == ["Litigation", "Research and development", "Total"]


@each_format
def test_a_sentence_with_a_scale_starts_the_next_table_and_a_heading_over_one_gives_its_scale(suffix):
    first, second = tables_in(
        suffix,
        """
Leases (dollars in thousands)

The year had an extra week, which added to what we paid.

                                                          Rent      Fees
Year Ended May 31,
Looms                                                     $168       $33
Sheds                                                      131        74
Year in which the last of them ends                       2045      2037

What we owed under the old rules was (in millions):

Looms                                                               $185
Sheds                                                                137
""",
    )
    assert (first.scale, second.scale) == (1000, 1_000_000)
    assert [each[0] for each in rows(first)][1:] == ["Looms", "Sheds", "Year in which the last of them ends"]
    assert rows(second) == [["Looms", 185], ["Sheds", 137]]


@each_format
def test_line_after_line_of_years_is_a_table_and_a_sentence_apart_ends_it(suffix):
    patents, costs = tables_in(
        suffix,
        """
Patent              At home       Abroad
Loom                   2026         2028
Shuttle                2027         2027
Dye                    2031         2033
Frame                  2034         2034


The costs of these patents in each year were as follows:

Fees                                $145
Lawyers                              109
""",
    )
    assert names(patents) == ["At home", "Abroad"]
    assert (rows(patents)[-1], rows(costs)[0]) == (["Frame", 2034, 2034], ["Fees", 145])


def test_a_mark_raised_above_its_line_is_a_footnote_and_no_heading():
    (table,) = drawn(
        row(700, "", "2025", "2024"),
        row(684, "Wool", "1,200", "900"),
        row(668, "Silk", "450", "400") + say(r"\(i\)", 320, 675, size=6),
        row(652, "Flax", "130", "110"),
    )
    assert rows(table) == [["Wool", 1200, 900], ["Silk", 450, 400], ["Flax", 130, 110]]
    assert table.lines[1].cells[1].footnote == "(i)"


def test_a_shaded_box_shows_which_columns_its_heading_spans():
    (table,) = drawn(
        "q .8 g 290 712 40 11 re f 350 712 210 11 re f Q " + say("2024", 299, 714) + say("2025", 444, 714),
        row(700, "", "Year", "Q1", "Q2", "Q3", "Q4"),
        row(686, "Wool", "900", "200", "300", "250", "450"),
        row(672, "Silk", "400", "100", "110", "120", "130"),
    )
    assert names(table) == ["2024 Year", "2025 Q1", "2025 Q2", "2025 Q3", "2025 Q4"]


@each_format
def test_a_scale_under_the_last_heading_leaves_shares_and_prices_alone(suffix):
    (table,) = tables_in(
        suffix,
        """
Period             Shares bought      Average price      Left to spend
                                                         (in millions)
April                 23,687,526             $53.72             $9,410
May                   11,691,472             $50.51             $8,820
""",
    )
    assert table.scale is None
    assert names(table)[-1] == "Left to spend (in millions)"


@each_format
def test_a_heading_may_stand_between_a_table_and_the_sentence_with_its_scale(suffix):
    (table,) = tables_in(
        suffix,
        """
The following table shows our cash (in thousands):

Sources of Cash

                        2025      2024
Deposits              $1,200      $900
Bills                    450       400
""",
    )
    assert (table.title, table.scale) == ("Sources of Cash", 1000)
