"""A build day's worth of files: from a CSV of orders to a refund report."""

REQUEST = "Finance needs to see how much we refunded to each customer last month"
ORDERS = """\
id,customer,amount,status
1,alice,30.00,refunded
2,bob,20.00,paid
3,alice,12.50,refunded
4,carol,80.00,refunded
5,bob,15.25,partial
"""
ANSWERS = """
- User: the finance team
- Input: data/orders.csv
- Done: a table of refunds for each customer
- Costliest mistake: counting a paid order as a refund (assumed)
"""
PLAN = """
- [ ] 1. Total the refunds for each customer (must, 20 min)
  - Tests: tests/test_totals.py
  - Paths: totals.py, report.py
- [ ] 2. Put the largest refund first (must, 15 min)
  - Tests: tests/test_ranking.py
  - Paths: ranking.py
  - After: 1
- [ ] 3. Show amounts as money (should, 15 min)
  - Tests: tests/test_money.py
  - Paths: money.py
  - After: 1
- [ ] 4. Export to a spreadsheet (could, 30 min)
  - Tests: tests/test_export.py
  - Paths: export.py

Demo: `python3 report.py data/orders.csv`
"""
TESTS = {
    "tests/test_totals.py": """\
from totals import totals


def order(customer, amount, status):
    return {"customer": customer, "amount": amount, "status": status}


def test_two_refunds_for_one_customer_add_up():
    assert totals([order("a", "1.50", "refunded"), order("a", "2", "refunded")]) == {"a": 350}


def test_a_paid_order_is_not_a_refund():
    assert totals([order("a", "9", "paid")]) == {}
""",
    "tests/test_ranking.py": """\
from ranking import ranked


def test_the_largest_refund_comes_first():
    assert ranked({"a": 1, "b": 2}) == [("b", 2), ("a", 1)]
""",
    "tests/test_money.py": """\
from money import money


def test_cents_are_shown_with_two_decimals():
    assert money(4250) == "42.50"
""",
}
STUBS = {
    "totals.py": "def totals(orders):\n    return None\n",
    "ranking.py": "def ranked(totals):\n    return list(totals.items())\n",
    "money.py": "def money(cents):\n    return str(cents)\n",
}
TOTALS = """\
from decimal import Decimal


def totals(orders):
    found = {}
    for order in orders:
        if order["status"] in ("refunded",):
            cents = int(Decimal(order["amount"]) * 100)
            found[order["customer"]] = found.get(order["customer"], 0) + cents
    return found
"""
SLICE = {
    "totals.py": TOTALS,
    "report.py": """\
import csv
import sys

from money import money
from ranking import ranked
from totals import totals

with open(sys.argv[1]) as file:
    for customer, cents in ranked(totals(csv.DictReader(file))):
        print(customer, money(cents))
""",
}
RANKING = {
    "ranking.py": (
        "def ranked(totals):\n    return sorted(totals.items(), key=lambda row: -row[1])\n"
    )
}
MONEY = {"money.py": 'def money(cents):\n    return f"{cents // 100}.{cents % 100:02}"\n'}
PARTIAL_TEST = """

def test_a_partial_refund_counts():
    assert totals([order("a", "1", "partial")]) == {"a": 100}
"""
PAPERS = {
    "DEMO.md": f"""\
# Refunds

{REQUEST}.

Run `python3 report.py data/orders.csv`. Carol comes first with 80.00, and Alice's two refunds
add up to 42.50. The export was cut, and comes next.
""",
    "NOTES.md": "# Notes\n\nTotals, ranking and money all work. The export is still open.\n",
    "DECISIONS.md": (
        "# Decisions\n\nProposed floats. Chosen whole cents, so totals match the ledger.\n"
    ),
}
