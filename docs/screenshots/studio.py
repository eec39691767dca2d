"""What the scripts that take the guides' screenshots share. All answers in them are synthetic."""

import io
from dataclasses import dataclass
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

from benchmarks.service import fresh_server
from tests.support.browsing import chromium, signed_in
from tests.support.clients import Client

IMAGES = Path(__file__).parent.parent / "images"
_TEACHERS = {"en": "Teacher", "ja": "担当教員"}
_COLOURS = 96


@dataclass
class Studio:
    language: str
    api: Client
    page: Page

    def shoot(self, name, of=None):
        """Save the window, or the element that a selector names, as images/LANGUAGE/NAME.png."""
        picture = (self.page.locator(of) if of else self.page).screenshot(caret="hide")
        path = IMAGES / self.language / f"{name}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        small = Image.open(io.BytesIO(picture)).convert("RGB")
        small.quantize(_COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=1).save(path, optimize=True)


def studios():
    """A signed-in administrator's page in each language, on a new site with no encoder."""
    with fresh_server(encoder="none") as (server, api), chromium() as browser:
        for language, name in _TEACHERS.items():
            user = api.post("/users", email=f"{language}@example.org", name=name, role="admin")
            page = signed_in(browser, server, user["link"])
            page.context.add_cookies([{"name": "language", "value": language, "url": server.url}])
            page.set_viewport_size({"width": 1200, "height": 680})
            yield Studio(language, api, page)
