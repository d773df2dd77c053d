"""The manual's links lead to files and headings that exist."""
import re
import unittest

from manual import PAGES, ROOT


def links(page):
    return re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


class Links(unittest.TestCase):
    def test_every_link_has_its_target(self):
        for page in PAGES:
            for path, anchor in links(page):
                with self.subTest(page=page.name, path=path, anchor=anchor):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_the_readme_lists_every_page(self):
        readme = ROOT / "README.md"
        self.assertEqual(set(PAGES) - {ROOT / path for path, _ in links(readme)}, {readme})


unittest.main()
