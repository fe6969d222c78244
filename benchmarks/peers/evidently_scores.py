"""Scores to HTML with Evidently's classification preset."""

import sys

import pandas as pd
from evidently import BinaryClassification, DataDefinition, Dataset, Report
from evidently.presets import ClassificationPreset

definition = DataDefinition(classification=[BinaryClassification(target="y", prediction_probas="p")])
data = Dataset.from_pandas(pd.read_csv(sys.argv[1], engine="pyarrow"), data_definition=definition)
Report([ClassificationPreset()]).run(data).save_html("evidently.html")
