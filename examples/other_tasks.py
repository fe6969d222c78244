"""Write a small synthetic file for each task beyond the binary one. docs/tasks.md audits them."""

import numpy as np
import pandas as pd

ROWS = 1500
rng = np.random.default_rng(0)


def sensors(shifts):
    return pd.DataFrame(rng.normal(size=shifts.shape) + shifts).round(3).add_prefix("sensor_")


fault = rng.choice(4, ROWS, p=[0.8, 0.12, 0.05, 0.03])
names = np.array(["sound", "wear", "leak", "crack"])
sensors(2 * np.eye(4)[fault]).assign(fault=names[fault]).to_csv("faults.csv", index=False)

tags = rng.random((ROWS, 2)) < [0.3, 0.08]
sensors(2 * tags).assign(noisy=tags[:, 0], hot=tags[:, 1]).to_csv("tags.csv", index=False)

usual = [
    "please",
    "call",
    "me",
    "about",
    "the",
    "meeting",
    "on",
    "monday",
    "or",
    "send",
    "your",
    "notes",
    "before",
    "lunch",
    "today",
    "thanks",
]
lures = ["win", "free", "prize", "claim", "cash", "now"]
spam = rng.random(ROWS) < 0.1
texts = [" ".join(rng.choice(usual + lures * (4 if one else rng.random() < 0.2), 10)) for one in spam]
pd.DataFrame({"message": texts, "spam": spam}).to_csv("messages.csv", index=False)

risk = rng.beta(0.5, 5, ROWS)
queue = pd.DataFrame({"day": np.arange(ROWS) // 25, "risk": risk.round(4), "fraud": rng.random(ROWS) < risk})
queue.to_csv("queue.csv", index=False)

unrest = rng.normal(size=ROWS)
rates = pd.DataFrame({"date": pd.bdate_range("2019-01-01", periods=ROWS), "unrest": unrest.round(3)})
rates["jump"] = (30 * np.exp(0.7 * unrest + 0.5 * rng.normal(size=ROWS))).round(1)
rates["forecast"] = (30 * np.exp(0.6 * unrest)).round(1)
rates.to_csv("rates.csv", index=False)
