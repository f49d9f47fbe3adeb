import pytest

from tests.benchmarks.context import HELD_OUT, WORKED_ON, measure

pytestmark = [pytest.mark.anyio, pytest.mark.slow]


@pytest.mark.parametrize("filers", [WORKED_ON, HELD_OUT], ids=["worked on", "held out"])
async def test_true_sentences_pass_and_planted_errors_fail(client, shared, filers):
    totals, failed = await measure(client, shared / "filings", filers, sample=0.4)
    for source in ("prose", "statements"):
        assert failed[f"{source}: true"] / totals[f"{source}: true"] < 0.01
        wrong = [kind for kind in totals if kind.startswith(source) and "true" not in kind]
        assert len(wrong) == 6
        assert sum(failed[kind] for kind in wrong) / sum(totals[kind] for kind in wrong) >= 0.97


async def test_a_right_number_in_wrong_words_fails(client, shared):
    async def figure(ticker, path, metric, period):
        await client.evidence.add(ticker, shared / "filings" / ticker / path)
        return await (await client.evidence.snapshot(ticker)).figure(metric, period)

    apple = await figure("AAPL", "10-K", "revenue", "FY2022")
    # The store does not yet hold NVIDIA.
    assert await client.verify(f"Apple's revenue was {apple.markdown} in 2022.")
    assert not await client.verify(f"NVIDIA's revenue was {apple.markdown}.")
    assert not await client.verify(f"Apple's revenue was {apple.markdown} in 2024.")
    loss = await figure("BA", "10-K", "net_income", "FY2024")
    assert await client.verify(f"Boeing made a loss of $[(11,817)]({loss.sources[0].locator}) million.")
    assert not await client.verify(f"Boeing made a profit of $[(11,817)]({loss.sources[0].locator}) million.")
    cash = (await figure("NVDA", "10-K", "operating_cash_flow", "FY2025")).sources[0].locator
    assert not await client.verify(f"Operating cash flow was $[64,089]({cash}) billion.")
    income = (await figure("NVDA", "10-K", "net_income", "FY2025")).sources[0].locator
    assert await client.verify(f"Net income was $[72,880]({income}) million.")
    assert not await client.verify(f"Net income was $[72,880]({income}) million, up 900%.")
