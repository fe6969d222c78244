"""Write a small synthetic file of card payments, with the kinds of column that real files have.

python examples/fraud.py fraud.csv
imbreport audit fraud.csv --cost-fn amount --cost-fp 5
"""

import sys

import numpy as np
import pandas as pd


def make_payments(rows: int = 6000, seed: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    amount = rng.lognormal(3.8, 1.0, rows).round(2)
    channel = rng.choice(["shop", "web", "app", "phone"], rows, p=[0.45, 0.3, 0.2, 0.05])
    abroad, new_device = rng.random(rows) < 0.12, rng.random(rows) < 0.15
    card_age = rng.exponential(700, rows).round()
    declines = rng.poisson(0.3, rows)
    risk = (
        -5.2
        + 0.8 * (np.log(amount) - 3.8)
        + 1.4 * np.isin(channel, ["web", "phone"])
        + 1.7 * abroad
        + 2.0 * new_device
        + 1.0 * declines
        - card_age / 900
    )
    return pd.DataFrame(
        {
            "payment_id": [f"P{number:06d}" for number in range(1, rows + 1)],
            "date": pd.Timestamp("2025-01-01") + pd.to_timedelta(np.sort(rng.integers(365, size=rows)), "D"),
            "amount": amount,
            "channel": channel,
            "abroad": abroad,
            "new_device": np.where(new_device, "yes", "no"),
            "card_age_days": np.where(rng.random(rows) < 0.04, np.nan, card_age),
            "recent_declines": declines,
            "currency": "EUR",
            "fraud": (rng.random(rows) < 1 / (1 + np.exp(-risk))).astype(int),
        }
    )


if __name__ == "__main__":
    make_payments().to_csv(sys.argv[1] if sys.argv[1:] else "fraud.csv", index=False)
