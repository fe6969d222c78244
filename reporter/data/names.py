"""The words in a column's name."""

import re


def name_words(name: str) -> list[str]:
    """`customerID`, `customer_id` and `Customer Id` all give customer, id."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())
