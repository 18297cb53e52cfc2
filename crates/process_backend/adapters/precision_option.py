"""The option `precision`, for an engine whose own default is single."""

from __future__ import annotations

from typing import Literal

from harness_adapter import Option, Options

PRECISION = Option("precision", ("f64", "f32"), "what it computes in; stock has its own, f32")


def precision(options: Options) -> Literal["f32", "f64"]:
    return "f32" if options.get("precision", "f32" if options.stock else "f64") == "f32" else "f64"
