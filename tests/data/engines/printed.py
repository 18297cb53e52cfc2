"""Runs the statements in a piece of advice exactly as they are printed."""

import ast
import re
import unittest


def quoted(text):
    return re.findall(r"`(.*?)`", text)


def statements(text):
    """What stands in backticks, and is a Python statement that does something."""
    found = []
    for code in quoted(text):
        try:
            ast.parse(code)
        except SyntaxError:
            continue
        if re.search(r" \S?= |\w\(.*\)$", code):
            found.append(code)
    return found


class Advice(unittest.TestCase):
    """A subclass has a test for each piece in `advice`, and between them they follow all of it."""

    advice = None
    steps = staticmethod(statements)

    @classmethod
    def setUpClass(cls):
        cls.followed = set()

    @classmethod
    def tearDownClass(cls):
        for cause, text in (cls.advice or {}).items():
            assert hasattr(cls, f"test_{cause.replace('-', '_')}"), f"no test of {cause}"
            left = [it for it in cls.steps(text) if (cause, it) not in cls.followed]
            assert not left, f"never followed for {cause}: {left}"

    def take(self, cause, part=slice(None)):
        steps = self.steps(self.advice[cause])[part]
        self.followed.update((cause, step) for step in steps)
        return steps

    def follow(self, cause, part=slice(None), **names):
        """Gives the names as the statements leave them."""
        for statement in self.take(cause, part):
            exec(statement, names)
        return names
