"""The examples in the manual's pages for Python."""

import re
from pathlib import Path

import pytest

PAGES = [
    Path(__file__).parents[2] / "docs" / it for it in ["modelling/python.md", "world/engines.md", "world/learning.md"]
]
TEXT = "".join(page.read_text(encoding="utf-8") for page in PAGES)
EXAMPLES = re.findall(r"```python\n(.*?)```", TEXT, re.DOTALL)


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example_runs_without_a_fault_or_a_warning(example: str, monkeypatch, tmp_path) -> None:
    monkeypatch.chdir(tmp_path)
    exec(example, {})
