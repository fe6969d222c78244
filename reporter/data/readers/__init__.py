"""One reader for each file format."""

from collections.abc import Callable
from dataclasses import dataclass

from reporter.data.options import ReadOptions
from reporter.data.raw import RawTable
from reporter.data.readers.columnar import PARQUET_MARK, read_feather, read_parquet
from reporter.data.readers.delimited import read_delimited
from reporter.data.source import Source


def read_source(source: Source, options: ReadOptions) -> RawTable:
    return read_delimited(source, options)
