"""A memo on the demo's evidence, with a mark of each kind. It is one cell of a notebook."""

MEMO = '''import kit
client = await kit.connect("demo")
acme = await client.evidence.snapshot("ACME")
first = await client.evidence.snapshot("ACME", (await client.evidence.versions("ACME"))[0])
new, old = await acme.figure("revenue", "FY2025"), await acme.figure("revenue", "FY2024")
gross, income = await acme.figure("gross_profit", "FY2025"), await acme.figure("net_income", "FY2024")
as_first_filed = await first.figure("revenue", "FY2024")
quote = await acme.cite("Brevik Foundry makes every wafer we sell")
slide = await acme.cite("a gross margin of 60%", path="presentations")
verdict = await client.verify(f"""# ACME: growth on one foundry

Revenue was {new.cite("$4.1 billion")} in fiscal 2025, up {(new / old - 1).cite(".0%")}, at a gross margin of
{(gross / new).cite(".1%")}. Net income was {income.markdown} in fiscal 2025.
We expect revenue of [$5 billion](estimate:) next year.

In fiscal 2024, revenue was {as_first_filed.markdown}.

## Supply

The company says that “{quote.markdown}”. That is the main risk. Its long-term target is “{slide.markdown}”.
A second source would cost about $40 million to qualify.
""")
'''
